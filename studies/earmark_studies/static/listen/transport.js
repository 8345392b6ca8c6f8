// A Play button with its bar and its line of status.

import { load, loadAgain } from "./clips.js";
import { el, setText } from "./dom.js";
import { play, stop } from "./player.js";
import { WORDS, say } from "./words.js";

export class Transport {
  /** Complete plays so far. */
  count = 0;
  buffer = null;
  /** Where a screen has several clips, what the button adds to tell this one from the others. */
  name = "";
  /** Keeps the clip from being played, while its screen waits for something else. */
  locked = false;
  #gain = 1;
  #playback = null;
  #failed = false;
  #silent = false;
  #url = null;

  /** `status()` replaces the line of status; `onChange()` follows every change; `onEnd()` a complete run of plays. */
  constructor(url, { plays = 1, gap = 0, replay = true, count = 0, status, onChange, onEnd } = {}) {
    Object.assign(this, { plays, gap, replay, count, status, onChange, onEnd });
    this.button = el("button.play", { type: "button", onclick: () => this.press() });
    this.bar = el("div.played");
    this.line = el("p.status", { role: "status" });
    this.node = el("div.transport", null, this.button, el("div.track", null, this.line, el("div.bar", null, this.bar)));
    this.open(url);
  }

  get heard() {
    return this.count >= this.plays;
  }

  get playing() {
    return Boolean(this.#playback);
  }

  /** Takes up a clip. Resolves to whether it can be played. */
  async open(url, clip = load(url)) {
    this.#url = url;
    this.#failed = false;
    this.buffer = clip.ready;
    this.draw();
    if (this.buffer) return true;
    this.buffer = await clip.promise.catch(() => null);
    this.#failed = !this.buffer;
    this.#changed();
    return !this.#failed;
  }

  setGain(gain) {
    if (gain !== this.#gain) this.#playback?.setGain(gain);
    this.#gain = gain;
  }

  press() {
    if (this.button.disabled) return;
    if (this.#failed) this.open(this.#url, loadAgain(this.#url));
    else if (this.#playback) stop();
    else this.start();
  }

  start(delay = 0) {
    const playback = play(this.buffer, {
      times: Math.max(1, this.plays - this.count),
      gap: this.gap,
      gain: this.#gain,
      delay,
      onHeard: () => {
        this.count += 1;
        this.#changed();
      },
      onEnd: (complete) => {
        this.#playback = null;
        this.bar.style.transform = "";
        this.#changed();
        if (complete) this.onEnd?.();
      },
    });
    this.#playback = playback;
    const pressed = performance.now();
    const move = () => {
      if (this.#playback !== playback) return;
      this.bar.style.transform = `scaleX(${playback.position()})`;
      const silent = !playback.started && performance.now() - pressed > 3000;
      if (silent !== this.#silent) {
        this.#silent = silent;
        this.draw();
      }
      requestAnimationFrame(move);
    };
    move();
    this.#changed();
  }

  #changed() {
    this.draw();
    this.onChange?.();
  }

  draw() {
    const { playing } = this;
    const again = this.heard && this.replay && !this.name;
    const label = this.#failed
      ? WORDS.tryAgain
      : playing && this.replay
        ? WORDS.stop
        : again
          ? WORDS.playAgain
          : WORDS.play;
    setText(this.button, say(label) + this.name);
    // Without replay there is no stopping either, or the start could be heard any number of times.
    this.button.disabled = !this.#failed && (!this.buffer || this.locked || (!this.replay && (playing || this.heard)));
    this.node.classList.toggle("playing", playing && this.replay);
    this.node.classList.toggle("heard", this.heard);
    setText(this.line, this.#describe(playing));
    // A screen reader must not talk over the sound.
    this.line.setAttribute("aria-live", playing && !this.#silent ? "off" : "polite");
  }

  #describe(playing) {
    if (this.#failed) return say(WORDS.unplayable);
    if (!this.buffer) return say(WORDS.loading);
    if (playing && this.#silent) return say(WORDS.noOutput);
    if (this.status) return this.status();
    const turn = { n: this.count + 1, total: this.plays };
    if (playing) return say(this.plays > 1 && !this.heard ? WORDS.playingTurn : WORDS.playing, turn);
    if (this.heard) return say(WORDS.heard);
    return this.plays > 1 ? say(WORDS.playsTimes, turn) : "";
  }
}
