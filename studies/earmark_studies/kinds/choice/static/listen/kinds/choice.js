import { options } from "../controls.js";
import { el } from "../dom.js";
import { both, say } from "../words.js";

const RIGHT = both("Correct: {answer}.", "回答正确：{answer}。");
const WRONG = both("Not quite. The right answer is: {answer}.", "回答有误。正确答案是：{answer}。");

export function build({ part, trial, clips }) {
  const fields = part.questions.map((question) =>
    options(question, say(question.prompt) || question.name, { numbered: true }),
  );

  function feedback(answers) {
    return part.questions
      .map((question) => {
        const truth = question.options.find(({ value }) => value === trial.feedback?.[question.name]);
        if (!truth) return null;
        const right = answers[question.name] === truth.value;
        const answer = say(truth.label) || truth.value;
        return el(right ? "p.feedback.right" : "p.feedback", null, say(right ? RIGHT : WRONG, { answer }));
      })
      .filter(Boolean);
  }

  return { fields, feedback, content: [clips[0].node, fields.map((field) => field.node)] };
}
