// Sending a recording, again while the server is busy.

import { study as model } from "../listen/study.js";

const MOST_TRIES = 8;
// A server that refuses before it has read the recording may look like a broken connection.
const MOST_TRIES_UNANSWERED = 3;
const PAUSE_SECONDS = 2;

/** Gives the server's reply, or throws an error with a `code`. `onBusy()` is called before each wait. */
export async function send(blob, onBusy) {
  if (blob.size > model.most_megabytes * 1e6) throw failure("too_large");
  for (let tries = 1; ; tries += 1) {
    const response = await fetch(model.predict_url, { method: "POST", body: blob, credentials: "omit" }).catch(
      () => null,
    );
    const reply = await response?.json().catch(() => null);
    if (response?.ok && reply) return reply;
    const busy = response?.status === 503;
    if (tries >= (busy ? MOST_TRIES : response ? 1 : MOST_TRIES_UNANSWERED)) {
      // A proxy's refusals have no code.
      throw failure(reply?.code ?? { 413: "too_large", 503: "busy" }[response?.status] ?? "offline");
    }
    if (busy) onBusy();
    const seconds = Math.min(Number(response?.headers.get("Retry-After")) || PAUSE_SECONDS, 10);
    await new Promise((resolve) => setTimeout(resolve, 1000 * seconds * (1 + Math.random() / 2)));
  }
}

function failure(code) {
  return Object.assign(new Error(code), { code });
}
