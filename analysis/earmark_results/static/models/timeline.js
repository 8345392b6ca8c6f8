// <note-timeline data-notes="[predictions]" data-untold="Can’t tell"> draws predictions against time, in the admin and
// on a published page. Each class that was heard has a lane, in which a surer note is darker. Values share one plot.

import { percent, rounded } from "./numbers.js";

const MOST_TICKS = 6;

function box(className, children = [], style = {}) {
  const node = Object.assign(document.createElement("div"), { className });
  node.append(...children);
  Object.assign(node.style, style);
  return node;
}

function lanes(notes, mark) {
  const sure = (note) => note.probabilities[note.label];
  return [...new Set(notes.map((note) => note.label))].map((label) => {
    const marks = notes
      .filter((note) => note.label === label)
      .map((note) => mark(note, "", percent(sure(note)), { opacity: 0.3 + 0.7 * sure(note) }));
    return lane(label, marks);
  });
}

function lane(name, marks) {
  return box("", [box("lane-name", [name]), box("lane", marks)]);
}

function plot(notes, mark) {
  const all = notes.flatMap((note) => [note.low ?? note.value, note.high ?? note.value]);
  const spare = (Math.max(...all) - Math.min(...all)) / 20 || Math.abs(all[0]) / 10 || 1;
  const [least, most] = [Math.min(...all) - spare, Math.max(...all) + spare];
  const down = (value) => (100 * (most - value)) / (most - least);
  const marks = notes.flatMap((note) => [
    mark(note, "interval", rounded(note.value), {
      top: `${down(note.high ?? note.value)}%`,
      bottom: `${100 - down(note.low ?? note.value)}%`,
    }),
    mark(note, "value", rounded(note.value), { top: `${down(note.value)}%` }),
  ]);
  const levels = [most, least].map((level) => box("", [rounded(level)]));
  return [box("plot", [box("levels", levels), box("lane values", marks)])];
}

function ticks(seconds) {
  const power = 10 ** Math.floor(Math.log10(seconds / MOST_TICKS));
  const step = [1, 2, 5, 10].map((factor) => factor * power).find((size) => seconds / size <= MOST_TICKS);
  const times = Array.from({ length: Math.floor((0.88 * seconds) / step) + 1 }, (_, index) => index * step);
  const tick = (time) => box("", [`${Number(time.toPrecision(3))} s`], { left: `${(100 * time) / seconds}%` });
  return box("ticks", times.map(tick));
}

customElements.define(
  "note-timeline",
  class extends HTMLElement {
    connectedCallback() {
      const notes = JSON.parse(this.dataset.notes);
      const seconds = notes.at(-1).end || 1;
      const mark = (note, className, title, style) => {
        const left = `${(100 * note.start) / seconds}%`;
        const width = `calc(${(100 * (note.end - note.start)) / seconds}% - 2px)`;
        return Object.assign(box(className, [], { left, width, ...style }), { title });
      };
      const told = notes.filter((note) => !note.refusal);
      const untold = notes.filter((note) => note.refusal).map((note) => mark(note, "untold", this.dataset.untold));
      this.setAttribute("aria-hidden", "true"); // a table beside it says the same
      this.replaceChildren(
        ...(told[0]?.label === null ? plot : lanes)(told, mark),
        ...(untold.length ? [lane(this.dataset.untold, untold)] : []),
        ticks(seconds),
      );
    }
  },
);
