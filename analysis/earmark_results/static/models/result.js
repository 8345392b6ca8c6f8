// What the model said, and how far to trust it.

import { el } from "../listen/dom.js";
import { language, say } from "../listen/words.js";
import { percent, rounded } from "./numbers.js";
import { METRICS, TEXTS } from "./texts.js";
import "./timeline.js";

const MOST_CLASSES = 8;

/** The server's own sentences are in English. */
export const english = (selector, text) => text && el(selector, { lang: "en" }, text[0].toUpperCase() + text.slice(1));
/** The gist of such a sentence. */
export const chineseOnly = (selector, text) => language === "zh" && el(selector, null, text);

export function result({ whole, notes, model }) {
  const answer = whole.refusal
    ? untold(whole, model)
    : whole.label === null
      ? value(whole, model)
      : classes(whole, model);
  const varied = notes.length > 1 && notes.some((note) => !note.refusal);
  return [
    el("h2", { tabindex: -1 }, say(whole.refusal ? TEXTS.untold : TEXTS.result)),
    !whole.refusal && !model.score.beats_chance && el("p.banner", null, say(TEXTS.noBetter)),
    english("p.banner", whole.caution),
    answer,
    varied && timeline(notes, model),
  ];
}

export function trust({ score }) {
  const title = say(METRICS[score.metric] ?? score.title);
  const sentences = [
    score.low === "–" ? TEXTS.testedOnly : TEXTS.tested,
    score.chance !== "–" && TEXTS.guessing,
    !score.beats_chance && TEXTS.noBetter,
    score.same_recording && TEXTS.sameRecording,
    TEXTS.yourRoom,
  ];
  const said = sentences.filter(Boolean).map((text) => say(text, { ...score, title }));
  return [el("h2", null, say(TEXTS.trust)), el("p.hint", null, said.join(language === "zh" ? "" : " "))];
}

function card(title, ...content) {
  return el("div.card", null, title && el("h3", { dir: "auto" }, title), content);
}

function untold({ refusal }, model) {
  return card(
    null,
    el("p", null, say(TEXTS.untoldWhy)),
    english("p.hint", refusal),
    el("p", null, say(TEXTS.advice)),
    el("p", null, say(model.single_notes ? TEXTS.playNotes : TEXTS.playSound)),
  );
}

function interval({ low, high }) {
  return low === null ? say(TEXTS.noInterval) : say(TEXTS.interval, { low: rounded(low), high: rounded(high) });
}

function value(said, model) {
  return card(model.target, el("p.figure", null, rounded(said.value)), el("p", null, interval(said)));
}

function classes(said, model) {
  const ranked = Object.entries(said.probabilities).sort((a, b) => b[1] - a[1]);
  const rest = ranked.length > MOST_CLASSES ? ranked.splice(MOST_CLASSES - 1) : [];
  if (rest.length)
    ranked.push([say(TEXTS.others, { n: rest.length }), rest.reduce((sum, [, share]) => sum + share, 0)]);
  const row = ([label, share]) =>
    el(
      "li",
      null,
      el("span", { dir: "auto" }, label),
      el("b", null, percent(share)),
      el("div.bar", null, placed("div", "width", share)),
    );
  return [
    Object.entries(said.expected).map(([name, number]) => expected(name, number, model)),
    card(
      say(TEXTS.likeliest),
      el("p.figure.name", { dir: "auto" }, said.label),
      el("ul.shares", { "aria-label": say(TEXTS.probabilities) }, ranked.map(row)),
      el("p.hint", null, say(TEXTS.onlyThese)),
    ),
  ];
}

/** The policy forbids a style attribute, but not this. */
function placed(selector, property, share) {
  const node = el(selector);
  node.style[property] = `${100 * share}%`;
  return node;
}

function expected(name, number, model) {
  const known = Object.values(model.worth[name]);
  const [least, most] = [Math.min(...known), Math.max(...known)];
  const along = (each) => (most > least ? (each - least) / (most - least) : 0.5);
  // An estimate of a price has no more than three digits that mean anything.
  const shown = name === "price" ? Number(number.toPrecision(3)) : number;
  return card(
    say(TEXTS[name]),
    el("p.figure", null, rounded(shown), name === "price" && model.currency && el("small", null, ` ${model.currency}`)),
    el(
      "div",
      { "aria-hidden": "true" },
      el("div.gauge", null, [
        known.map((each) => placed("i", "left", along(each))),
        placed("b", "left", along(number)),
      ]),
      el("div.ends", null, el("span", null, rounded(least)), el("span", null, rounded(most))),
    ),
    el("p", null, say(TEXTS.range, { n: known.length, least: rounded(least), most: rounded(most) })),
    chineseOnly("p.hint", TEXTS.unheard),
    english("p.hint", model.trust[name]),
  );
}

function timeline(notes, model) {
  const detail = (note) => (note.label === null ? interval(note) : percent(note.probabilities[note.label]));
  const cells = (note) => [
    `${note.start.toFixed(1)}–${note.end.toFixed(1)}`,
    note.refusal ? say(TEXTS.untold) : `${note.label ?? rounded(note.value)} (${detail(note)})`,
  ];
  const row = (tag, texts) =>
    el(
      "tr",
      null,
      texts.map((text) => el(tag, null, text)),
    );
  return card(
    say(model.single_notes ? TEXTS.byNote : TEXTS.overTime),
    el("note-timeline", { "data-notes": JSON.stringify(notes), "data-untold": say(TEXTS.untold) }),
    el("p.hint", null, say(model.classes.length ? TEXTS.darker : TEXTS.bands)),
    el(
      "details",
      null,
      el("summary", null, say(TEXTS.asTable)),
      el(
        "table",
        null,
        row("th", [say(TEXTS.seconds), say(TEXTS.result)]),
        notes.map((note) => row("td", cells(note))),
      ),
    ),
  );
}
