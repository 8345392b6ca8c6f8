// Every screen that is not a trial.

import { group, tile } from "./controls.js";
import { button, el, paragraphs, setText } from "./dom.js";
import { inLab, show, update } from "./frame.js";
import { note, noted, resume, session, setAside, start } from "./session.js";
import { study } from "./study.js";
import { Transport } from "./transport.js";
import { LANGUAGE_NAMES, REFUSALS, TAGS, WORDS, language, say, setLanguage } from "./words.js";

const BETWEEN_EXAMPLES = 0.8;

export function showWelcome() {
  const agree = study.consent && tile("checkbox", "consent", "yes", el("span.word", null, say(WORDS.agree)));
  const forward = button(WORDS.start, () => start(language, Boolean(agree)));
  if (agree) {
    forward.disabled = true;
    agree.input.addEventListener("change", () => (forward.disabled = !agree.input.checked));
  }
  show({
    title: say(study.heading),
    content: [
      study.minutes && el("p.lead", null, say(study.minutes > 1 ? WORDS.minutes : WORDS.minute, { n: study.minutes })),
      study.languages.length > 1 && languageChoice(),
      agree
        ? [el("h2", null, say(WORDS.consent)), paragraphs(study.consent), el("div.options", null, agree.node)]
        : paragraphs(study.instructions),
    ],
    forward,
    onBlocked: () => agree.input.focus(),
  });
}

function languageChoice() {
  const tiles = study.languages.map((code) => {
    const { input, node } = tile(
      "radio",
      "language",
      code,
      el("span.word", { lang: TAGS[code] }, LANGUAGE_NAMES[code]),
    );
    input.checked = code === language;
    input.addEventListener("change", () => {
      setLanguage(code);
      showWelcome();
      update();
      document.querySelector("[name=language]:checked").focus();
    });
    return node;
  });
  return group(WORDS.language, el("div.options.languages", null, tiles));
}

/** Words to read. Continue notes `name` as passed. */
export function showText(name, title, text) {
  show({ title: say(title), content: paragraphs(text), forward: button(WORDS.continue, () => note(name)) });
}

function showListening(name, title, help, clip, isHeard, onLeave) {
  const forward = button(WORDS.continue, () => note(name));
  const hint = el("p.hint");
  clip.onChange = () => {
    forward.disabled = !isHeard();
    setText(hint, isHeard() ? "" : say(WORDS.listenFirst));
  };
  clip.onChange();
  const content = [paragraphs(help), clip.node];
  show({ title: say(title), content, forward, hint, keys: WORDS.keys, onSpace: () => clip.press(), onLeave });
}

export function showVolume(name) {
  const clip = new Transport(study.volume_audio);
  showListening(name, WORDS.volume, WORDS.volumeHelp, clip, () => clip.heard);
}

const examplesHeard = (name) => noted(`${name}/heard`) ?? 0;

/** A part's familiarisation clips from the one in hand. They go round, for a listener who wants them again. */
export function examplesAhead(name, urls) {
  const index = examplesHeard(name) % urls.length;
  return examplesHeard(name) && !index ? urls.slice(0, 1) : urls.slice(index);
}

export function showExamples(name, urls) {
  const heard = () => examplesHeard(name);
  let left = false;
  const clip = new Transport(examplesAhead(name, urls)[0], {
    status: () => say(WORDS.examplesHeard, { n: Math.min(heard(), urls.length), total: urls.length }),
    async onEnd() {
      note(`${name}/heard`, heard() + 1);
      const index = heard() % urls.length;
      clip.count = heard() >= urls.length ? 1 : 0;
      clip.onChange();
      if ((await clip.open(urls[index])) && index > 0 && !left) clip.start(BETWEEN_EXAMPLES);
    },
  });
  showListening(
    name,
    WORDS.examples,
    WORDS.examplesHelp,
    clip,
    () => heard() >= urls.length,
    () => (left = true),
  );
}

export function showBreak(name, part, trial) {
  if (noted("break")?.name !== name) {
    if (!noted("rested")) note("rested", Date.now());
    const due = part.break_seconds > 0 && Date.now() - noted("rested") >= 60_000 * part.break_after;
    note("break", { name, until: due ? Date.now() + 1000 * part.break_seconds : null });
  }
  const { until } = noted("break");
  const forward = button(WORDS.continue, () => {
    if (until) note("rested", Date.now());
    note(name);
  });
  const clock = el("p.clock", { role: "timer" });
  const hint = el("p.hint", { role: "status" });
  function tick() {
    const seconds = Math.max(0, Math.ceil((until - Date.now()) / 1000));
    setText(clock, `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`);
    setText(hint, seconds ? "" : say(WORDS.breakOver));
    forward.disabled = seconds > 0;
  }
  const timer = until && setInterval(tick, 250);
  if (until) tick();
  show({
    title: say(WORDS.break),
    content: [
      el("p.lead", null, say(WORDS.blocksDone, { n: trial.block - 1, total: part.blocks })),
      paragraphs(until ? WORDS.breakTimed : WORDS.breakFree),
      until && clock,
    ],
    forward,
    hint,
    onLeave: () => clearInterval(timer),
  });
}

export function showWaiting(title, help = "") {
  show({ title: say(title), content: [paragraphs(help), el("div.waiting")] });
}

// These buttons are not `forward`: one Enter too many must not clear a completion code from the screen.
const startOver = (label) => el("div.buttons", null, button(label, setAside));

export function showThanks() {
  const code = session.state.completion_code;
  show({
    title: say(WORDS.thanks),
    content: [
      el("p.lead", null, say(inLab ? WORDS.storedInLab : WORDS.stored)),
      paragraphs(study.thanks),
      el("dl.code", null, el("dt", null, say(WORDS.code)), el("dd", { translate: "no" }, code)),
      inLab && startOver(WORDS.nextListener),
    ],
  });
}

export function showRefusal({ code, message }) {
  const [title, help] = REFUSALS[code] ?? [WORDS.cannotGoOn, message];
  show({
    title: say(title),
    content: [
      paragraphs(help),
      code === "unknown" && startOver(WORDS.startAgain),
      code === "withdrawn" && inLab && startOver(WORDS.nextListener),
      !REFUSALS[code] && el("div.buttons", null, button(WORDS.tryAgain, resume)),
    ],
  });
}
