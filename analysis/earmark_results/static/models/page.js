// A model's published page: record or choose a sound, send it, and show the answer.

import { button, el, fill, paragraphs, setText } from "../listen/dom.js";
import { study } from "../listen/study.js";
import { LANGUAGE_NAMES, TAGS, browserLanguage, language, say, setLanguage } from "../listen/words.js";
import { obstacle, record } from "./recorder.js";
import { chineseOnly, english, result, trust } from "./result.js";
import { send } from "./sending.js";
import { PROBLEMS, TEXTS } from "./texts.js";

const METER_DB = 60;
const WORTH_RESENDING = ["busy", "offline", "too_slow"];

/** `step` names what is going on among the texts, or is null. */
const state = { model: study, step: null, problem: null, unsent: null, reply: null, stop: null };

// The controls are made once, so that they keep the focus and screen readers hear their changes.
const switcher = button("", switchLanguage, "link");
const recordButton = button("", () => (state.stop ? state.stop() : state.step || startRecording()), "primary.record");
const chooser = el("input", { type: "file", hidden: true, onchange: takeFile });
const chooseButton = button("", () => state.step || chooser.click(), obstacle() ? "primary" : "plain");
const againButton = button("", () => submit(state.unsent), "plain");
const [level, clock] = [el("div.played"), el("span")];
const meter = el("div.meter", { "aria-hidden": "true" }, el("div.bar", null, level), clock);
const [status, problem] = [el("p.step", { role: "status" }), el("p.error", { role: "alert" })];
const [introduction, hints, answer, about] = [el("div"), el("div"), el("section.answer"), el("section")];

const otherLanguage = () => study.languages.find((code) => code !== language);

function switchLanguage() {
  setLanguage(otherLanguage());
  drawTexts();
}

function drawTexts() {
  const { model } = state;
  document.title = say(model.heading) || say(TEXTS.heading, model);
  switcher.lang = TAGS[otherLanguage()];
  setText(switcher, LANGUAGE_NAMES[otherLanguage()]);
  fill(
    introduction,
    el("h1", { dir: "auto" }, document.title),
    model.notice.includes("simulated") && chineseOnly("p.banner", TEXTS.simulated),
    english("p.banner", model.notice),
    paragraphs(model.introduction || (model.single_notes ? TEXTS.playNotes : TEXTS.playSound)),
  );
  fill(
    hints,
    obstacle() && el("p.banner", null, say(PROBLEMS[obstacle()])),
    el("p.hint", null, say(TEXTS.limits, model)),
  );
  fill(answer, state.reply && result(state.reply));
  fill(about, trust(model));
  update();
}

function update(changes) {
  const { step, stop } = Object.assign(state, changes);
  setText(recordButton, say(stop ? TEXTS.stop : TEXTS.record));
  setText(chooseButton, say(TEXTS.upload));
  setText(againButton, say(TEXTS.again));
  setText(status, say(TEXTS[step]));
  setText(problem, say(PROBLEMS[state.problem], state.model));
  recordButton.classList.toggle("on", Boolean(stop));
  recordButton.setAttribute("aria-disabled", Boolean(step && !stop));
  chooseButton.setAttribute("aria-disabled", Boolean(step));
  meter.hidden = !stop;
  againButton.hidden = !state.unsent;
}

function begin(step) {
  fill(answer);
  update({ step, problem: null, unsent: null, reply: null, stop: null });
}

function tick(seconds, peak) {
  level.style.transform = `scaleX(${Math.min(1, Math.max(0, 1 + (20 * Math.log10(peak)) / METER_DB))})`;
  setText(clock, `0:${String(Math.floor(seconds)).padStart(2, "0")}`);
}

async function startRecording() {
  begin("asking");
  tick(0, 0);
  try {
    const { stop, finished } = await record(state.model.most_seconds - 1, tick);
    update({ step: "recording", stop });
    submit(await finished);
  } catch (error) {
    update({ step: null, stop: null, problem: error.name in PROBLEMS ? error.name : "no_microphone" });
  }
}

function takeFile() {
  const [file] = chooser.files;
  if (file) submit(file);
  chooser.value = ""; // so that the same file can be chosen again
}

async function submit(blob) {
  begin("sending");
  try {
    const reply = await send(blob, () => update({ step: "waiting" }));
    update({ step: null, reply, model: reply.model });
  } catch (error) {
    const code = error.code in PROBLEMS ? error.code : "offline";
    update({ step: null, problem: code, unsent: WORTH_RESENDING.includes(code) ? blob : null });
    return;
  }
  drawTexts();
  answer.querySelector("h2").focus({ preventScroll: true });
  answer.scrollIntoView();
}

setLanguage(browserLanguage());
fill(document.querySelector("header"), switcher);
fill(
  document.querySelector("main"),
  introduction,
  el("div.card", null, el("div.ways", null, !obstacle() && recordButton, chooseButton, chooser), [
    meter,
    status,
    problem,
    againButton,
    hints,
  ]),
  answer,
  about,
);
drawTexts();
