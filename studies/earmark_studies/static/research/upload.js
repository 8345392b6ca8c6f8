// Sends dropped or chosen files as one batch, several to a request, and shows how far it has come.

import { refresh } from "./live.js";

const FILES_PER_REQUEST = 25;
const BYTES_PER_REQUEST = 16e6;
const TRIES = 4;

const form = document.querySelector("[data-upload]");
const bar = form?.querySelector("progress");
const say = (text) => (form.querySelector("[role=status]").textContent = text);

async function walk(entry) {
  if (entry.isFile) return [{ path: entry.fullPath, file: await new Promise((...ends) => entry.file(...ends)) }];
  const reader = entry.createReader();
  const found = [];
  for (let some; (some = await new Promise((...ends) => reader.readEntries(...ends))).length; ) {
    found.push(...(await Promise.all(some.map(walk))).flat());
  }
  return found;
}

const sizeOf = (files) => files.reduce((sum, { file }) => sum + file.size, 0);

// Files that are dragged from several folders at once come without their folders, and may share a name.
function apart(files) {
  const seen = new Map();
  return files.map(({ path, file }) => {
    seen.set(path, (seen.get(path) ?? 0) + 1);
    return { path: seen.get(path) > 1 ? `${seen.get(path)}/${path}` : path, file };
  });
}

function bundle(files) {
  const bundles = [[]];
  for (const entry of files) {
    const last = bundles.at(-1);
    if (last.length === FILES_PER_REQUEST || (last.length && sizeOf([...last, entry]) > BYTES_PER_REQUEST)) bundles.push([]);
    bundles.at(-1).push(entry);
  }
  return bundles;
}

function post(batch, files, onProgress) {
  const body = new FormData();
  body.append("csrfmiddlewaretoken", form.elements.csrfmiddlewaretoken.value);
  body.append("batch", batch);
  for (const { path, file } of files) {
    body.append("paths", path);
    body.append("files", file, "file");
  }
  return new Promise((resolve) => {
    const request = new XMLHttpRequest(); // fetch does not report an upload's progress
    request.upload.onprogress = (event) => onProgress(event.loaded / event.total);
    request.onloadend = () => resolve(request.responseURL.includes("/login/") ? 401 : request.status);
    request.open("POST", form.action);
    request.send(body);
  });
}

async function deliver(batch, files, onProgress) {
  for (let turn = 1; ; turn++) {
    const status = await post(batch, files, onProgress);
    if (status >= 200 && status < 300) return;
    if (status === 401 || status === 403) throw new Error("You are no longer logged in. Reload the page.");
    if (status === 413) throw new Error(`${files[0].path} is too large for this server.`);
    if (turn === TRIES) throw new Error(status ? "The server could not store the files." : "The server cannot be reached, or a file cannot be read.");
    await new Promise((resolve) => setTimeout(resolve, 500 * turn));
  }
}

async function send(files) {
  if (!files.length) return say("There were no files in that.");
  const [total, limit] = [sizeOf(files), Number(form.dataset.upload)];
  if (total > limit) return say(`That is over ${limit / 2 ** 30} GB. Drop it in parts.`);
  const batch = [...crypto.getRandomValues(new Uint8Array(12))].map((byte) => byte.toString(16).padStart(2, "0")).join("");
  const waiting = bundle(apart(files));
  const sent = new Map();
  const lane = async () => {
    for (let some; (some = waiting.shift()); ) {
      await deliver(batch, some, (share) => {
        sent.set(some, share * sizeOf(some));
        bar.value = [...sent.values()].reduce((sum, bytes) => sum + bytes) / (total || 1);
      });
    }
  };
  const stay = (event) => event.preventDefault();
  addEventListener("beforeunload", stay);
  bar.hidden = false;
  say(`Sending ${files.length.toLocaleString("en")} ${files.length === 1 ? "file" : "files"}…`);
  try {
    await Promise.all([lane(), lane()]);
    await deliver(batch, [], () => {});
    say("");
  } catch (error) {
    waiting.length = 0;
    say(`${error.message} Nothing was added; drop the files again.`);
  }
  removeEventListener("beforeunload", stay);
  Object.assign(bar, { hidden: true, value: 0 });
  await refresh();
}

if (form) {
  let queue = Promise.resolve();
  const enqueue = (finding) => (queue = queue.then(async () => send(await finding)).catch(() => say("A dropped file cannot be read.")));
  const chosen = ({ target }) => {
    if (!form.contains(target)) return;
    enqueue([...target.files].map((file) => ({ path: file.webkitRelativePath || file.name, file })));
    target.value = "";
  };
  addEventListener("change", chosen, true); // forms.js stops it on its way down
  addEventListener("dragover", (event) => {
    event.preventDefault();
    form.classList.add("em-over");
  });
  addEventListener("dragleave", () => form.classList.remove("em-over"));
  addEventListener("drop", (event) => {
    event.preventDefault();
    form.classList.remove("em-over");
    const items = [...event.dataTransfer.items].filter((item) => item.kind === "file");
    const found = items.map((item) => {
      const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
      return entry?.isDirectory ? walk(entry) : [{ path: file.name, file }];
    });
    enqueue(Promise.all(found).then((lists) => lists.flat()));
  });
  form.dataset.ready = "";
}
