// What this browser remembers about a study. Where local storage is off or full, the tab's history entry holds it,
// which survives a reload. A preview is held only there, so it never meets a real listener's session.

import { study } from "./study.js";

const PREFIX = `earmark/1/${study.key}/${study.preview ? `${study.revision}/` : ""}`;
const inTab = new Map(history.state?.[PREFIX]);

function shared(use) {
  try {
    return study.preview ? undefined : use(localStorage);
  } catch {
    return undefined;
  }
}

function keepTab() {
  try {
    history.replaceState({ [PREFIX]: [...inTab] }, "");
  } catch {
    // Safari limits how often this may be called. The map still holds everything.
  }
}

export function read(name) {
  return inTab.get(name) ?? shared((storage) => JSON.parse(storage.getItem(PREFIX + name))) ?? null;
}

export function write(name, value) {
  const stored = shared((storage) => {
    storage.setItem(PREFIX + name, JSON.stringify(value));
    return true;
  });
  if (!stored) inTab.set(name, value);
  if (!stored || inTab.delete(name)) keepTab();
}

export function remove(name) {
  shared((storage) => storage.removeItem(PREFIX + name));
  if (inTab.delete(name)) keepTab();
}

export function names() {
  const keys = shared(Object.keys) ?? [];
  return [...keys.filter((key) => key.startsWith(PREFIX)).map((key) => key.slice(PREFIX.length)), ...inTab.keys()];
}

export function survivesClosing(name) {
  return !inTab.has(name);
}

/** Calls `watcher(name, value)` when another tab writes something. The value is null where it was removed. */
export function watch(watcher) {
  addEventListener("storage", ({ key, newValue }) => {
    if (!study.preview && key?.startsWith(PREFIX)) watcher(key.slice(PREFIX.length), JSON.parse(newValue));
  });
}
