// Plays one [data-play] clip at a time, and shows on its waveform how far it has come.

const audio = new Audio();
let current;

function stop() {
  audio.pause();
  current?.setAttribute("aria-pressed", "false");
  current?.style.removeProperty("--played");
  current = undefined;
}

function follow(button) {
  if (current !== button) return;
  button.style.setProperty("--played", `${(100 * audio.currentTime) / audio.duration || 0}%`);
  requestAnimationFrame(() => follow(button));
}

async function play(button) {
  current = button;
  button.setAttribute("aria-pressed", "true");
  // Browsers cannot play every format that can be uploaded, so the server converts the rest.
  for (const source of [button.dataset.play, `${button.dataset.play}?wav`]) {
    if (current !== button) return;
    audio.src = source;
    try {
      await audio.play();
      return follow(button);
    } catch {
      continue;
    }
  }
  if (current === button) stop();
}

audio.addEventListener("ended", stop);
document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-play]");
  if (!button) return;
  const again = button === current;
  stop();
  if (!again) play(button);
});
