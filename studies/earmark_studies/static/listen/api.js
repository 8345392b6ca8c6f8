// Requests to the server, and trying them again.

import { changed } from "./study.js";

/** The server understood and said no, so asking again is of no use. Any other error may pass. */
export class Refused extends Error {
  constructor(status, { code, detail }) {
    super(detail ?? `HTTP ${status}`);
    this.status = status;
    this.code = code;
  }
}

/** The latest error of everything that is being tried again, by its name. */
export const troubles = new Map();

export function report(name, error) {
  if (error) troubles.set(name, error);
  if (error || troubles.delete(name)) changed();
}

/** Fetches and reads a response, giving up on a connection that has gone quiet. */
export async function request(url, options, read, seconds) {
  const { limit = new AbortController(), reply } = window.earlyRequests?.get(url) ?? {};
  window.earlyRequests?.delete(url);
  const timer = setTimeout(() => limit.abort(), 1000 * seconds);
  try {
    const response = await (reply ?? fetch(url, { ...options, signal: limit.signal }));
    if (response.ok) return await read(response);
    const { status } = response;
    // A proxy or a Wi-Fi login page may answer in the server's place. Only the server's own refusals are JSON.
    const reason = status < 500 && status !== 408 && status !== 429 && (await response.json().catch(() => null));
    throw reason ? new Refused(status, reason) : Object.assign(new Error(`HTTP ${status}`), { status });
  } finally {
    clearTimeout(timer);
  }
}

export function call(method, url, { token, body } = {}) {
  const text = body && JSON.stringify(body);
  const options = {
    method,
    body: text,
    headers: {
      ...(token && { Authorization: `Bearer ${token}` }),
      ...(body && { "Content-Type": "application/json" }),
    },
    keepalive: method === "PUT" && text.length < 10_000, // goes on if the tab closes; browsers allow it up to 64 kB
  };
  return request(url, options, (response) => (response.status === 204 ? null : response.json()), 20);
}

/** Waits longer after each failure, up to about 4 s, or until the browser is online again. */
export function backOff(failures) {
  return new Promise((resolve) => {
    const timer = setTimeout(wake, Math.min(4000, 250 * 2 ** failures) * (0.75 + Math.random() / 2));
    addEventListener("online", wake);
    function wake() {
      clearTimeout(timer);
      removeEventListener("online", wake);
      resolve();
    }
  });
}

/** Repeats `attempt(failures)` until it succeeds or is refused. With a `name`, the listener is told of the wait. */
export async function persist(attempt, name) {
  try {
    for (let failures = 0; ; failures += 1) {
      try {
        return await attempt(failures);
      } catch (error) {
        if (error instanceof Refused) throw error;
        if (name) report(name, error);
        await backOff(failures);
      }
    }
  } finally {
    report(name, null);
  }
}
