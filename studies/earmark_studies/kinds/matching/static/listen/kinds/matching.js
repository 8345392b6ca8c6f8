import { ends, group } from "../controls.js";
import { el } from "../dom.js";
import { both, say } from "../words.js";

const CEILING = 0.89; // -1 dB, which leaves room for peaks between samples
const SOUND = both(" the sound", "待调声音");
const REFERENCE = both(" the reference", "参考声音");
const LEVEL = both("Level of the sound", "待调声音的音量");
const QUIETER = both("Quieter", "更轻");
const LOUDER = both("Louder", "更响");
const UNMOVED = both("Not moved yet", "尚未调节");
const HINT = both("Move the slider.", "请移动滑块。");

const factor = (decibels) => 10 ** (decibels / 20);

function peak(buffer) {
  let most = 0;
  for (let channel = 0; channel < buffer.numberOfChannels; channel += 1) {
    const samples = buffer.getChannelData(channel);
    for (let index = 0; index < samples.length; index += 1) most = Math.max(most, Math.abs(samples[index]));
  }
  return most;
}

export function build({ part, trial, clips }) {
  const [sound, reference] = clips;
  const input = el("input", { type: "range", min: trial.low, max: trial.high, step: part.step, autocomplete: "off" });
  input.value = trial.start;
  input.setAttribute("aria-label", say(LEVEL));
  input.setAttribute("aria-valuetext", say(UNMOVED));
  let level;
  let headroom = null;

  input.addEventListener("input", () => {
    // A screen reader, too, is told no number.
    input.setAttribute("aria-valuetext", say(input.valueAsNumber > (level ?? trial.start) ? LOUDER : QUIETER));
    level = input.valueAsNumber;
  });

  /** Both are lowered alike, by as much as keeps the sound from clipping at the top of the slider. */
  function onChange() {
    reference.locked = !sound.buffer;
    reference.draw();
    if (!sound.buffer) return;
    headroom ??= Math.min(1, CEILING / (peak(sound.buffer) * factor(trial.high)));
    reference.setGain(headroom);
    sound.setGain(headroom * factor(level ?? trial.start));
  }

  sound.name = say(SOUND);
  reference.name = say(REFERENCE);
  sound.draw();
  const node = group(say(part.prompt), input, ends(say(QUIETER), say(LOUDER)));
  return {
    fields: [{ name: part.name, node, value: () => level, needs: [] }],
    hint: HINT,
    onChange,
    content: [el("div.pair", null, reference.node, sound.node), node],
  };
}
