import { group, options } from "../controls.js";
import { button, el, newId, setText } from "../dom.js";
import { both, say } from "../words.js";

const TITLE = both("A few questions", "几个问题");
const OPTIONAL = both("{prompt} (optional)", "{prompt}（选填）");
const SEVERAL = both("Mark all that apply.", "可多选。");
const CLEAR = both("Clear this answer", "清除此答案");
const RANGE = both("Give a number from {min} to {max}.", "请输入 {min} 到 {max} 之间的数字。");

function number({ name, min, max }, prompt) {
  const error = el("p.error", { id: newId(), role: "status" });
  const input = el("input", {
    type: "number",
    min,
    max,
    step: "any",
    "aria-label": prompt,
    "aria-describedby": error.id,
  });
  input.addEventListener("input", () => {
    setText(error, input.validity.valid ? "" : say(RANGE, { min, max }));
    input.setAttribute("aria-invalid", String(!input.validity.valid));
  });
  return {
    name,
    node: group(prompt, input, error),
    value: () => (input.value && input.validity.valid ? input.valueAsNumber : undefined),
    isMistaken: () => !input.validity.valid,
  };
}

function text({ name }, prompt, part) {
  const input = el("textarea", { rows: 3, maxlength: part.longest_text, "aria-label": prompt, dir: "auto" });
  // Neither a NUL nor half of a surrogate pair, which a cut-off paste can leave, can be stored.
  const storable = () => input.value.replaceAll("\0", "").replace(/\p{Surrogate}/gu, "\uFFFD");
  return { name, node: group(prompt, input), value: () => (storable().trim() ? storable() : undefined) };
}

function oneOption(question, prompt) {
  const field = options(question, prompt);
  function clear() {
    for (const input of field.inputs) input.checked = false;
  }
  if (!question.required) field.node.append(button(CLEAR, clear, "link"));
  return field;
}

function severalOptions(question, prompt) {
  const field = options(question, prompt, { several: true });
  field.node.firstChild.after(el("p.hint", null, say(SEVERAL)));
  return field;
}

const CONTROLS = { number, text, one_option: oneOption, several_options: severalOptions };

export function build({ part }) {
  const fields = part.questions.map((question) => {
    const prompt = say(question.prompt) || question.name;
    const field = CONTROLS[question.type](question, question.required ? prompt : say(OPTIONAL, { prompt }), part);
    return question.required
      ? field
      : { ...field, value: () => (field.isMistaken?.() ? undefined : (field.value() ?? null)) };
  });
  return { title: say(part.title || TITLE), fields, content: fields.map((field) => field.node) };
}
