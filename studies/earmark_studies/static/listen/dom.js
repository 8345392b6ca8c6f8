// Making elements. Text only ever goes in as text.

import { say } from "./words.js";

let ids = 0;

export function newId() {
  return `e${(ids += 1)}`;
}

/** `el("p.hint", {hidden: true, onclick}, …children)`. Attributes and children that are null or false are left out. */
export function el(selector, attributes, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  if (classes.length) node.className = classes.join(" ");
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value === true) node.setAttribute(name, "");
    else if (value !== false && value !== null && value !== undefined) node.setAttribute(name, value);
  }
  fill(node, children);
  return node;
}

export function fill(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter(Boolean));
}

/** Leaves an unchanged text alone, or a screen reader would say it again. */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

export function paragraphs(text) {
  const blocks = say(text).split(/\n\s*\n/);
  return blocks.filter((block) => block.trim()).map((block) => el("p.prose", { dir: "auto" }, block));
}

/** The second half of a double click is ignored: it would land on the next screen. */
export function button(label, action, style = "primary") {
  return el(`button.${style}`, { type: "button", onclick: (event) => event.detail > 1 || action() }, say(label));
}
