// Decides which screen is due. Nothing else moves the listener on: screens note what was done, and this looks again.

import { expect } from "./clips.js";
import { update } from "./frame.js";
import * as outbox from "./outbox.js";
import * as screens from "./screens.js";
import { heedRefusals, noted, partOf, refresh, remaining, resume, session, start } from "./session.js";
import { changed, onChange, study } from "./study.js";
import { showTrial } from "./trial.js";
import { WORDS, browserLanguage, language, say, setLanguage } from "./words.js";

const TRIALS_AHEAD = 100;
const INTO_NEXT_BLOCK = 10;
const kinds = {};
let shown = null;
let held = false;

/** A step is a screen with a name, and the audio that it plays. */
const step = (name, draw, audio = []) => ({ name, draw, audio });
const text = (name, title, words) => step(name, () => screens.showText(name, title, words));

function hold(keep) {
  held = keep;
  shown = null;
  changed();
}

function stepsOfStudy() {
  return [
    study.consent &&
      study.instructions &&
      !session.state.answered &&
      text("instructions", WORDS.instructions, study.instructions),
    study.volume_audio && step("volume", () => screens.showVolume("volume"), [[study.volume_audio]]),
  ];
}

/** The screens that lead up to a trial. */
function stepsBefore(trial) {
  const part = partOf(trial);
  if (trial.opens === "part") {
    const { parts } = session.state;
    const title = part.title || say(WORDS.part, { n: parts.indexOf(part) + 1, total: parts.length });
    const [name, urls] = [`examples/${part.id}`, part.familiarisation];
    const toHear = screens.examplesAhead(name, urls).map((url) => [url]);
    return [
      (part.title || part.instructions) && text(`part/${part.id}`, title, part.instructions),
      urls.length && step(name, () => screens.showExamples(name, urls), toHear),
    ];
  }
  if (trial.opens !== "block") return [];
  const name = `block/${part.id}/${trial.block}`;
  if (trial.block === 1) return [text(name, WORDS.practiceOver, WORDS.practiceOverHelp)];
  return [step(name, () => screens.showBreak(name, part, trial))];
}

/** What is to come, to the end of this block and a little further. */
function stepsAhead(trials) {
  const due = (steps) => steps.filter((candidate) => candidate && !noted(candidate.name));
  const steps = due(stepsOfStudy());
  const nextBlock = trials.findIndex((trial, index) => index > 0 && trial.opens);
  const count = Math.min(TRIALS_AHEAD, nextBlock < 0 ? Infinity : nextBlock + INTO_NEXT_BLOCK);
  for (const trial of trials.slice(0, count)) {
    const part = partOf(trial);
    if (part.undecided) break;
    const draw = () => showTrial(kinds[part.kind], part, trial, hold);
    steps.push(...due(stepsBefore(trial)), step(`trial/${trial.id}`, draw, [trial.audio]));
  }
  return steps;
}

function stepsDue() {
  const loading = [step("loading", () => screens.showWaiting(WORDS.loading))];
  const refusal = (reason) => [step(`refusal/${reason.code}`, () => screens.showRefusal(reason))];
  if (session.refusal) return refusal(session.refusal);
  if (session.opening) return loading;
  if (!session.state) {
    if (study.refusal) return refusal({ code: study.refusal });
    if (study.welcome) return [step("welcome", screens.showWelcome)];
    start(language, false);
    return loading;
  }
  if (study.languages.includes(session.state.language)) setLanguage(session.state.language);
  if (session.state.finished) return [step("thanks", screens.showThanks)];
  const trials = remaining();
  if (trials.length && !partOf(trials[0]).undecided) return stepsAhead(trials);
  if (!trials.length && session.state.next) return loading;
  // Only the server can say that it has everything, or which parts a questionnaire has opened.
  if (!outbox.unsent(session.token)) refresh();
  return [step("saving", () => screens.showWaiting(WORDS.saving, WORDS.savingHelp))];
}

function advance() {
  heedRefusals();
  if (session.refusal || !session.state) held = false;
  if (!held) {
    const steps = stepsDue();
    const [now] = steps;
    expect(steps.flatMap(({ audio }) => audio));
    if (now.name !== shown) {
      if (now.name === "welcome") setLanguage(browserLanguage());
      shown = now.name;
      now.draw();
    }
  }
  update();
}

setLanguage(browserLanguage());
resume();
Promise.all(study.kinds.map(async (name) => (kinds[name] = await import(`./kinds/${name}.js`)))).then(() => {
  onChange(advance);
  advance();
});
