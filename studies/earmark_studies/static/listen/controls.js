// The controls from which kinds of test build their trials. Each gives a field:
//   name     the question
//   node     its element, a fieldset
//   value()  the answer, or undefined while there is none
//   keys     optional: a map from what can be typed to the input that it chooses
//   needs    optional: the trial's clips that must be heard before it can be answered; by default all of them

import { el, newId, setText } from "./dom.js";
import { WORDS, say } from "./words.js";

export function group(prompt, ...content) {
  return el("fieldset", null, el("legend", { dir: "auto" }, prompt), content);
}

/** A labelled radio button or checkbox. */
export function tile(type, name, value, ...label) {
  const input = el("input", { type, name, value, autocomplete: "off" });
  return { input, node: el("label.tile", null, input, label) };
}

function points({ min, max, step = 1 }) {
  const count = Math.round((max - min) / step) + 1;
  return Array.from({ length: count }, (_, index) => Number((min + index * step).toFixed(10)));
}

/** A row of numbered buttons. `labels` is a list of `{value, label}`. */
export function scale(question, prompt, labels) {
  const id = newId();
  const values = points(question);
  const words = values.map((value) => say(labels.find((point) => Math.abs(point.value - value) < 1e-9)?.label));
  const onlyEnds = !words.slice(1, -1).some(Boolean);
  const tiles = values.map((value, index) =>
    tile("radio", id, value, [
      el("span.number", null, String(value)),
      words[index] && [" ", el(onlyEnds ? "span.unseen" : "span.word", { dir: "auto" }, words[index])],
    ]),
  );
  const row = el(
    onlyEnds ? "div.scale" : "div.scale.worded",
    null,
    tiles.map(({ node }) => node),
  );
  row.style.setProperty("--points", values.length);
  // A phone has room for eleven short numbers in a row.
  const room = values.some((value) => String(value).length > 2) ? 6 : 11;
  row.style.setProperty("--narrow", Math.ceil(values.length / Math.ceil(values.length / room)));
  const end = (index) => words.at(index) && `${values.at(index)} = ${words.at(index)}`;
  return {
    name: question.name,
    node: group(prompt, row, onlyEnds && words.some(Boolean) && ends(end(0), end(-1))),
    value: () => values[tiles.findIndex(({ input }) => input.checked)],
    keys: new Map(tiles.map(({ input }) => [input.value, input])),
  };
}

export function ends(low, high) {
  return el(
    "div.ends",
    { "aria-hidden": "true" },
    [low, high].map((text) => el("span", { dir: "auto" }, text)),
  );
}

/** A slider that has no thumb and no value until the listener sets it. */
export function slider({ name, min, max, step }, prompt, labels) {
  const input = el("input.unset", { type: "range", min, max, step, "aria-label": prompt, autocomplete: "off" });
  const reading = el("p.reading", { "aria-hidden": "true" });
  const isSet = () => !input.classList.contains("unset");
  function describe() {
    const word = say(labels.find((point) => point.value === input.valueAsNumber)?.label);
    const text = isSet() ? `${input.value} ${word}`.trim() : say(WORDS.unset);
    input.setAttribute("aria-valuetext", text);
    setText(reading, text);
  }
  input.addEventListener("input", () => {
    input.classList.remove("unset");
    describe();
  });
  // A press on the hidden thumb, or a tap on an iPhone, moves nothing and so gives no input event.
  input.addEventListener("click", ({ offsetX, detail }) => {
    if (isSet() || !detail) return;
    input.value = min + ((max - min) * offsetX) / input.clientWidth;
    input.dispatchEvent(new Event("input", { bubbles: true }));
  });
  describe();
  return {
    name,
    node: group(prompt, reading, input, marks(min, max, labels)),
    value: () => (isSet() ? input.valueAsNumber : undefined),
  };
}

/** Labels under a slider, each at its point and no wider than the room between it and its neighbours. */
function marks(min, max, labels) {
  const all = [min, max].filter((end) => !labels.some(({ value }) => value === end)).map((value) => ({ value }));
  const sorted = [...all, ...labels].sort((a, b) => a.value - b.value);
  const at = sorted.map(({ value }) => (100 * (value - min)) / (max - min));
  const nodes = sorted.map(({ value, label }, index) => {
    const node = el("span", { dir: "auto" }, say(label) || String(value));
    const half = Math.min(...[at[index] - at[index - 1], at[index + 1] - at[index]].filter(Number.isFinite)) / 2;
    const [from, to] = [Math.max(0, at[index] - half), Math.min(100, at[index] + half)];
    Object.assign(node.style, { marginLeft: `${from}%`, width: `${to - from}%` });
    return node;
  });
  return el("div.marks", { "aria-hidden": "true" }, nodes);
}

/** A list of `{value, label}` to choose one from, or `several`. With `numbered`, number keys choose. */
export function options({ name, options: all }, prompt, { several = false, numbered = false } = {}) {
  const id = newId();
  const tiles = all.map(({ value, label }, index) =>
    tile(several ? "checkbox" : "radio", id, value, [
      el("span.word", { dir: "auto" }, say(label) || value),
      numbered && el("kbd", { "aria-hidden": "true", "data-key": index + 1 }),
    ]),
  );
  const inputs = tiles.map(({ input }) => input);
  return {
    name,
    node: group(
      prompt,
      el(
        all.length > 6 ? "div.options.many" : "div.options",
        null,
        tiles.map(({ node }) => node),
      ),
    ),
    inputs,
    value() {
      const chosen = inputs.filter((input) => input.checked).map((input) => input.value);
      return several && chosen.length ? chosen : chosen[0];
    },
    keys: numbered ? new Map(inputs.map((input, index) => [String(index + 1), input])) : undefined,
  };
}
