// Answers on their way to the server. Each is stored under a name of its own, so that tabs never overwrite each
// other, and carries its session's token, so that it is still sent after the next listener has sat down.

import { Refused, backOff, call, report } from "./api.js";
import * as store from "./store.js";
import { changed, study } from "./study.js";

const FOLDER = "answer/";
const waiting = new Map();
let sending = false;

/** Answers that the server refused, each with its `error`. They stay stored until dismissed or given again. */
export const refused = new Map();
/** The trials for which the server is known to have an answer. */
export const delivered = new Set();

const nameOf = (token, trial) => `${FOLDER}${token}/${trial}`;

export function holds(token, trial) {
  return waiting.has(nameOf(token, trial));
}

/** How many answers have not been acknowledged: one session's, or everybody's. */
export function unsent(token) {
  return [...waiting.values()].filter((entry) => !token || entry.token === token).length;
}

export function lostOnClosing() {
  return ![...waiting.keys()].every(store.survivesClosing);
}

export function add(token, trial, body) {
  const name = nameOf(token, trial);
  const first = !refused.delete(name) && store.read(name); // another tab's, given a moment ago
  const entry = first || { token, trial, body };
  store.write(name, entry);
  waiting.set(name, entry);
  send();
}

export function dismiss(name) {
  refused.delete(name);
  waiting.delete(name);
  store.remove(name);
  changed();
}

export function forget(token) {
  for (const [name, entry] of [...waiting, ...refused]) if (entry.token === token) dismiss(name);
}

async function send() {
  if (sending) return;
  sending = true;
  let failures = 0;
  while (waiting.size) {
    const [[name, entry]] = waiting;
    try {
      await deliver(name, entry);
      failures = 0;
      report(FOLDER, null);
    } catch (error) {
      if (waiting.delete(name)) waiting.set(name, entry); // to the back, so that it cannot hold up the others
      report(FOLDER, error);
      await backOff(failures++);
    }
  }
  report(FOLDER, null);
  sending = false;
}

async function deliver(name, entry) {
  try {
    const reply = await call("PUT", study.answer_url.replace("{trial}", entry.trial), entry);
    if (!reply?.stored) throw new Error("The reply is no acknowledgement.");
    delivered.add(entry.trial);
    dismiss(name);
  } catch (error) {
    if (!(error instanceof Refused)) throw error;
    if (error.status === 409) delivered.add(entry.trial);
    if (error.status === 409 || error.status === 410) store.remove(name); // another answer stands, or none is wanted
    if (waiting.delete(name)) refused.set(name, { ...entry, error });
    changed();
  }
}

const left = store.names().filter((name) => name.startsWith(FOLDER) && store.read(name));
for (const name of left.sort((a, b) => store.read(a).trial - store.read(b).trial)) waiting.set(name, store.read(name));
send();

store.watch((name, entry) => {
  if (!name.startsWith(FOLDER)) return;
  if (entry) {
    waiting.set(name, entry);
    setTimeout(send, 2000); // in case the tab that wrote it is closed first
  } else if (waiting.has(name) && store.survivesClosing(name)) {
    delivered.add(waiting.get(name).trial);
    waiting.delete(name);
  }
  changed();
});

addEventListener("beforeunload", (event) => {
  if (lostOnClosing() && !study.preview) event.preventDefault();
});
