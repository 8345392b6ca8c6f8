// The page's one audio context. Plays are scheduled on its clock, so a busy page cannot disturb them.

import { study } from "./study.js";

const LEAD = 0.06; // seconds in which to schedule everything before the first sample is due
const SMOOTHING = 0.015; // time constant of a change of level
let context = null;
let playing = null;
let silence = null;

export function audioContext() {
  if (!context) {
    try {
      context = new AudioContext({ sampleRate: study.sample_rate ?? undefined, latencyHint: "playback" });
    } catch {
      context = new AudioContext(); // the browser refuses the study's rate, and resamples as it decodes
    }
    // A phone call or an unplugged device stops the clock. That play is then not counted.
    context.addEventListener("statechange", () => context.state !== "running" && playing?.started && stop());
  }
  return context;
}

/** With no source running, WebKit on Linux lets its output lapse, and can then swallow the start of each play. */
function keepAwake() {
  if (silence) return;
  silence = new AudioBufferSourceNode(context, {
    buffer: context.createBuffer(1, 1024, context.sampleRate),
    loop: true,
  });
  silence.connect(context.destination);
  silence.start();
}

export function stop() {
  playing?.stop();
}

/**
 * Plays a buffer `times` over, `gap` seconds apart, in place of whatever is playing. The first call must come straight
 * from a click or a key, which is when browsers allow sound. `onHeard()` follows each complete play, and
 * `onEnd(complete)` the last one or a stop.
 */
export function play(buffer, { times = 1, gap = 0, delay = 0, gain = 1, onHeard, onEnd }) {
  stop();
  if (navigator.audioSession) navigator.audioSession.type = "playback"; // or an iPhone on silent stays silent
  const { sampleRate, destination } = audioContext();
  const level = new GainNode(context, { gain });
  const onSample = (time) => Math.round(time * sampleRate) / sampleRate; // between two, the browser interpolates
  const period = buffer.duration + onSample(gap);
  const sources = [];
  let first = Infinity;
  let heard = 0;

  function count(upTo) {
    for (; heard < Math.min(upTo, times); heard += 1) onHeard();
  }

  function finish() {
    playing = null;
    for (const source of sources) source.onended = null;
    onEnd(heard === times);
  }

  function schedule() {
    if (playing !== playback) return;
    playback.started = true;
    keepAwake();
    level.connect(destination);
    for (let turn = 0; turn < times; turn += 1) {
      sources.push(new AudioBufferSourceNode(context, { buffer }));
      sources[turn].connect(level);
      sources[turn].onended = () => {
        count(turn + 1);
        if (heard < times) return;
        level.disconnect();
        finish();
      };
    }
    first = onSample(context.currentTime + LEAD + delay);
    sources.forEach((source, turn) => source.start(first + turn * period));
  }

  const playback = {
    started: false,
    /** How far the present play has come, from 0 to 1. It is 0 in a gap. */
    position() {
      const elapsed = context.currentTime - first;
      return elapsed > 0 && elapsed % period < buffer.duration ? (elapsed % period) / buffer.duration : 0;
    },
    setGain(value) {
      level.gain.setTargetAtTime(value, context.currentTime, SMOOTHING);
    },
    stop() {
      count(Math.floor((context.currentTime - first - buffer.duration) / period) + 1);
      playback.setGain(0);
      for (const source of sources) source.stop(context.currentTime + 10 * SMOOTHING);
      finish();
      setTimeout(() => level.disconnect(), 1000);
    },
  };
  playing = playback;
  context.resume().then(schedule, stop);
  return playback;
}
