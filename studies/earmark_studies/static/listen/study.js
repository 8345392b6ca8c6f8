// What the server put in the page, and the one signal on which the page looks again at what it should show.

export const study = JSON.parse(document.getElementById("study").textContent);

const watchers = [];

export function onChange(watcher) {
  watchers.push(watcher);
}

export function changed() {
  for (const watcher of watchers) queueMicrotask(watcher);
}
