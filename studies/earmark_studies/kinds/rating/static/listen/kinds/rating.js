import { scale, slider } from "../controls.js";
import { el } from "../dom.js";
import { say } from "../words.js";

export function build({ part, clips }) {
  const fields = part.questions.map((question) => {
    const control = question.control === "slider" ? slider : scale;
    return { ...control(question, say(question.prompt) || question.name, question.labels), needs: [question.audio] };
  });
  if (clips.length === 1) return { fields, content: [clips[0].node, fields.map((field) => field.node)] };

  const content = fields.map((field) => {
    const clip = clips[field.needs[0]];
    const legend = field.node.querySelector("legend");
    // The prompt is read before its clip is played, and the Play button must stay outside the locked fieldset.
    const prompt = el("p.prompt", { "aria-hidden": "true", dir: "auto" }, legend.textContent);
    legend.classList.add("unseen");
    return el("div.own", { role: "group", "aria-label": legend.textContent }, prompt, clip.node, field.node);
  });
  return { fields, content };
}
