import { scale } from "../controls.js";
import { both, say } from "../words.js";

const LEAST = both("Not at all", "完全不");
const MOST = both("Extremely", "非常");

export function build({ part, trial, clips }) {
  const asked = part.questions.filter(({ name }) => !trial.question || name === trial.question);
  const fields = asked.map((question) => {
    const [term, opposite] = [say(question.term), say(question.opposite)];
    const labels = [
      { value: question.min, label: opposite || LEAST },
      { value: question.max, label: opposite ? term : MOST },
    ];
    const named = opposite ? `${opposite} – ${term}` : term;
    const prompt = say(question.prompt);
    return scale(question, prompt && !opposite ? `${named}: ${prompt}` : prompt || named, labels);
  });
  return { fields, content: [clips[0].node, fields.map((field) => field.node)] };
}
