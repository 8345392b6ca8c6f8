import { group, tile } from "../controls.js";
import { el, newId, setText } from "../dom.js";
import { TAGS, both, language, say } from "../words.js";

const FILTER_FROM = 40;
const FILTER = both("Find a term", "查找词语");
const NONE = both("None of these", "以上都不合适");
const MARKED = both("Marked: {terms}", "已选：{terms}");
const NO_MATCH = both("No term matches.", "没有匹配的词语。");
const HINT = both("Mark the terms that suit, or “None of these”.", "请勾选合适的词语，或选择“以上都不合适”。");

/** The term's name in the listener's language, then in the other. */
function names({ value, label }) {
  const first = say(label) || value;
  const others = typeof label === "string" ? [] : Object.entries(label).filter(([, name]) => name !== first);
  return el("span.names", null, [
    el("span.word", { dir: "auto" }, first),
    others.map(([code, name]) => [" ", el("span.other", { lang: TAGS[code] }, name)]),
  ]);
}

const plain = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase().trim();

export function build({ part, clips }) {
  const id = newId();
  const tiles = part.terms.map((term) => ({ term, ...tile("checkbox", id, term.value, names(term)) }));
  const none = tile("checkbox", newId(), "", el("span.word", null, say(NONE)));
  const marked = () => tiles.filter(({ input }) => input.checked);
  const list = el(
    "div.options.many",
    null,
    tiles.map(({ node }) => node),
  );
  const summary = el("p.hint");
  const noMatch = el("p.hint", { role: "status" });

  function filter({ target }) {
    const wanted = plain(target.value);
    for (const { node } of tiles) node.hidden = !plain(node.textContent).includes(wanted);
    setText(noMatch, tiles.every(({ node }) => node.hidden) ? say(NO_MATCH) : "");
  }

  list.addEventListener("input", () => (none.input.checked = false));
  none.input.addEventListener("input", () => marked().forEach(({ input }) => (input.checked = false)));

  const long = tiles.length >= FILTER_FROM;
  const search = el(
    "label.entry",
    null,
    say(FILTER),
    el("input", { type: "search", autocomplete: "off", oninput: filter }),
  );
  const node = group(say(part.prompt), long && [search, noMatch], list, none.node, long && summary);

  function value() {
    const values = marked().map(({ term }) => term.value);
    return values.length || none.input.checked ? values : undefined;
  }

  function onChange() {
    const terms = marked().map(({ term }) => say(term.label) || term.value);
    setText(summary, terms.length ? say(MARKED, { terms: terms.join(language === "zh" ? "、" : ", ") }) : "");
  }

  return { fields: [{ name: part.name, node, value }], hint: HINT, onChange, content: [clips[0].node, node] };
}
