// A trial of any kind: listening first, then answering, by pointer or by keyboard.
//
// A kind's module exports `build({part, trial, clips})`, where `clips` has a Transport for each of the trial's clips.
// It returns `{content, fields}` (see controls.js), and may add `title`, `hint` (what to do while a field has no
// answer), `onChange()` and `feedback(answers)`, which gives what to show once the answers are stored.

import { button, el, fill, setText } from "./dom.js";
import { show } from "./frame.js";
import * as outbox from "./outbox.js";
import { audioContext } from "./player.js";
import { note, noted, session } from "./session.js";
import { Transport } from "./transport.js";
import { WORDS, say } from "./words.js";

const TYPING_MS = 1000;

/** `hold(true)` keeps the screen up although its trial is answered, until `hold(false)`. */
export function showTrial(kind, part, trial, hold) {
  // Where clips may not be replayed, a reload must not give another hearing.
  const before = noted("hearing")?.trial === trial.id ? noted("hearing") : { plays: [], ms: 0 };
  const shownAt = performance.now() - before.ms;
  const elapsed = () => Math.round(performance.now() - shownAt);
  const rules = { plays: part.plays ?? 1, gap: part.gap, replay: part.replay };
  const clips = trial.audio.map(
    (url, index) =>
      new Transport(url, { ...rules, count: before.plays[index], onChange: () => listened(clips[index]) }),
  );
  const built = kind.build({ part, trial, clips });
  const { fields } = built;
  const next = button(WORDS.next, submit);
  const hint = el("p.hint");
  const verdict = el("div", { role: "status" });
  const needs = (field) => field.needs?.map((index) => clips[index]) ?? clips;
  const missing = () => fields.filter((field) => field.value() === undefined);
  const counts = () => clips.map((clip) => clip.count);
  let current = fields[0];
  let latest = null;
  let typed = { text: "", at: -Infinity };
  let submitted = false;
  let left = false;

  function listened(clip) {
    if (left) return;
    if (!part.replay) note("hearing", { trial: trial.id, plays: counts(), ms: elapsed() });
    if (clip.playing) {
      latest = clip;
      if (!needs(current).includes(clip)) current = fields.find((field) => needs(field).includes(clip)) ?? current;
    }
    update();
  }

  function update() {
    built.onChange?.();
    if (submitted) return;
    for (const field of fields) {
      field.node.disabled = !needs(field).every((clip) => clip.heard);
      field.node.classList.toggle("current", fields.length > 1 && Boolean(field.keys) && field === current);
    }
    const unheard = clips.some((clip) => !clip.heard);
    next.disabled = unheard || missing().length > 0;
    setText(hint, unheard ? say(clips.length > 1 ? WORDS.listenToAll : WORDS.listenFirst) : whatIsMissing());
  }

  function whatIsMissing() {
    const open = missing();
    if (!open.length) return "";
    if (fields.length === 1) return say(built.hint ?? WORDS.answerFirst);
    return say(WORDS.answersLeft, { n: open.length > 1 ? open.length : open[0].node.firstChild.textContent });
  }

  function submit() {
    if (submitted) return hold(false);
    submitted = true;
    const answers = Object.fromEntries(fields.map((field) => [field.name, field.value()]));
    const heard = clips.length && { plays: counts(), sample_rate: audioContext().sampleRate };
    outbox.add(session.token, trial.id, { answers, response_ms: elapsed(), ...heard });
    const feedback = built.feedback?.(answers);
    if (feedback?.length) {
      for (const field of fields) field.node.disabled = true;
      fill(verdict, feedback);
      setText(next, say(WORDS.continue));
      next.focus();
      verdict.scrollIntoView({ block: "nearest" });
    }
    return hold(Boolean(feedback?.length));
  }

  /** Keys that follow each other closely make one number, such as 10 or -2. */
  function onKey(key) {
    const begins = (field, text) => [...(field.keys?.keys() ?? [])].some((name) => name.startsWith(text));
    const goesOn = performance.now() - typed.at < TYPING_MS && begins(typed.field, typed.text + key);
    const [field, text] = goesOn ? [typed.field, typed.text + key] : [current, key];
    if (field.node.disabled) return;
    typed = { field, text, at: performance.now() };
    const input = field.keys?.get(text);
    if (!input) return;
    input.focus();
    input.click();
    current = missing()[0] ?? field;
    current.node.scrollIntoView({ block: "nearest" });
    update();
  }

  /** Stops what is playing, or plays the current question's clip. Where it has several, they take turns. */
  function onSpace() {
    const own = needs(current).length ? needs(current) : clips;
    const inTurn = own[(own.indexOf(latest) + 1) % own.length];
    (clips.find((clip) => clip.playing) ?? own.find((clip) => !clip.heard) ?? inTurn).press();
  }

  for (const field of fields) {
    field.node.addEventListener("focusin", () => {
      current = field;
      update();
    });
  }
  update();
  const place = say(WORDS.trial, { n: trial.number, total: session.state.total });
  show({
    title: built.title ?? (trial.practice ? `${say(WORDS.practice)} · ${place}` : place),
    progress: { max: session.state.total, value: trial.number - 1 },
    content: el("div.trial", { oninput: update, onchange: update }, built.content, verdict),
    forward: next,
    hint,
    keys: clips.length > 0 && (fields.some((field) => field.keys) ? WORDS.numberKeys : WORDS.keys),
    onSpace: clips.length ? onSpace : null,
    onKey,
    onBlocked: () => missing()[0]?.node.querySelector("input, textarea").focus(),
    onLeave: () => (left = true),
  });
}
