// One listener's pass: what the server last said of it, and what this browser has noted since.

import { Refused, backOff, call, persist } from "./api.js";
import * as outbox from "./outbox.js";
import * as store from "./store.js";
import { changed, study } from "./study.js";

const RECORD = `session/${study.invitation}`;
const TRIALS_IN_HAND = 120;

export const session = {
  /** The server's latest description, or null before there is one. */
  state: null,
  token: null,
  /** Why the listener cannot go on: a `Refused`, or an object with its `code`. */
  refusal: null,
  opening: false,
};

const heeded = new WeakSet();
let asking = null;
let refreshesInVain = 0;

/** Notes that outlast a reload: which screens were passed, when a break ends. */
export function noted(name) {
  return store.read(RECORD)?.[name];
}

export function note(name, value = true) {
  store.write(RECORD, { ...store.read(RECORD), token: session.token, [name]: value });
  changed();
}

/** Continues this browser's session if it has one. Returns whether it has. */
export function resume() {
  const token = noted("token") ?? null;
  Object.assign(session, { state: null, token, refusal: null, opening: Boolean(token) });
  asking = null;
  if (token) refresh();
  changed();
  return Boolean(token);
}

export function start(language, consent) {
  if (resume()) return; // another tab was quicker
  session.opening = true;
  const body = { language, consent, invitation: study.invitation, preview: study.preview };
  ask(
    () => call("POST", study.start_url, { body }),
    (state) => {
      Object.assign(session, { state, token: state.token });
      note("rested", Date.now());
    },
  );
}

/** Replaces all that is known by the server's account. */
export function refresh() {
  if (asking) return;
  const { token, state: before } = session;
  for (const trial of before?.trials ?? []) trial.answered = isAnswered(trial);
  outbox.delivered.clear();
  ask(
    async () => {
      if (refreshesInVain) await backOff(refreshesInVain);
      return call("GET", study.session_url, { token });
    },
    (state) => {
      refreshesInVain = state.answered === before?.answered ? refreshesInVain + 1 : 0;
      session.state = state;
    },
  );
}

function ask(request, accept, { quietly = false } = {}) {
  const mine = (asking = persist(request, quietly ? null : "session"));
  const settle = (use) => (result) => {
    if (asking !== mine) return; // the session was set aside meanwhile
    asking = null;
    session.opening = false;
    use(result);
    changed();
  };
  mine.then(settle(accept), settle(end));
}

function end(refusal) {
  session.refusal = refusal;
  if (refusal.code === "withdrawn") outbox.forget(session.token);
}

/** Acts on what refused answers say about this session. */
export function heedRefusals() {
  for (const { token, error } of outbox.refused.values()) {
    if (token !== session.token || heeded.has(error)) continue;
    heeded.add(error);
    if (error.code === "unknown" || error.code === "withdrawn") end(error);
    if (error.code === "conflict") refresh(); // the listener has been answering on another device
  }
}

function isAnswered(trial) {
  return trial.answered || outbox.delivered.has(trial.id) || outbox.holds(session.token, trial.id);
}

/** The trials still to answer, as far as they are known. Asks for the next page of them in good time. */
export function remaining() {
  const { state, token } = session;
  const trials = state.trials.filter((trial) => !isAnswered(trial));
  if (state.next && trials.length < TRIALS_IN_HAND && !asking) {
    ask(
      () => call("GET", state.next, { token }),
      (page) => Object.assign(state, { trials: [...state.trials, ...page.trials], next: page.next }),
      { quietly: trials.length > 0 },
    );
  }
  return trials;
}

export function partOf(trial) {
  return session.state.parts.find((part) => part.id === trial.part);
}

export async function withdraw() {
  const { token } = session;
  try {
    await call("DELETE", study.session_url, { token });
  } catch (error) {
    if (!(error instanceof Refused && error.code === "withdrawn")) throw error;
  }
  store.write(RECORD, { token, withdrawn: true });
  end({ code: "withdrawn" });
  changed();
}

/** Frees the browser for another listener. Unsent answers stay in the outbox. */
export function setAside() {
  store.remove(RECORD);
  resume();
}

store.watch((name) => {
  if (name !== RECORD) return;
  if ((noted("token") ?? null) !== session.token || noted("withdrawn")) resume();
  changed();
});
