// Audio is fetched well ahead, so that a listener can go on without the network, and decoded only just ahead,
// because decoded audio is several times larger.

import { persist, report, request } from "./api.js";
import { audioContext } from "./player.js";

const MOST_FILES = 100;
const MOST_BYTES = 64e6;
const AT_ONCE = 3;
const DECODED_STEPS = 2;

const files = new Map();
const buffers = new Map();
let steps = [];
let format = ".flac";

/** Says what will be played: a list of URLs for this screen, then one for each that follows. The rest is dropped. */
export function expect(upcoming) {
  steps = upcoming.filter((urls) => urls.length);
  keepOnly(files, steps.flat());
  keepOnly(buffers, steps.slice(0, DECODED_STEPS).flat());
  steps[0]?.forEach((url) => load(url));
  setTimeout(fetchAhead); // after the screen is drawn
}

function keepOnly(map, urls) {
  const wanted = new Set(urls);
  for (const url of map.keys()) if (!wanted.has(url)) map.delete(url);
}

function fetchAhead() {
  const [now = [], ...later] = steps;
  if (now.some((url) => files.get(url)?.busy)) return; // what the listener waits for has the line to itself
  for (const url of later.slice(0, DECODED_STEPS - 1).flat()) load(url);
  for (const url of later.flat()) {
    if (files.has(url)) continue;
    const held = [...files.values()];
    const bytes = held.reduce((sum, file) => sum + file.size, 0);
    if (held.length >= MOST_FILES || bytes >= MOST_BYTES || held.filter((file) => file.busy).length >= AT_ONCE) return;
    download(url);
  }
}

function download(url) {
  if (files.has(url)) return files.get(url);
  const file = { busy: true, size: 0, format };
  files.set(url, file);
  file.blob = persist(async (failures) => {
    if (files.get(url) !== file) return null;
    try {
      return await request(url.replace(/\.flac$/, file.format), {}, readAudio, 30 * 2 ** Math.min(failures, 5));
    } catch (error) {
      if (steps[0]?.includes(url)) report(url, error);
      throw error;
    }
  });
  const done = (blob) => {
    Object.assign(file, { busy: false, size: blob?.size ?? 0 });
    report(url, null);
    fetchAhead();
  };
  file.blob.then(done, done);
  return file;
}

function readAudio(response) {
  if (!response.headers.get("Content-Type")?.startsWith("audio/")) throw new Error("The reply is not audio.");
  return response.blob();
}

async function decode(url) {
  const file = download(url);
  await new Promise((resolve) => setTimeout(resolve)); // opening the audio device takes a while: the request goes first
  const context = audioContext();
  const blob = await file.blob;
  if (!blob) return buffers.has(url) ? decode(url) : null; // dropped for another format, or no longer needed
  try {
    return await context.decodeAudioData(await blob.arrayBuffer());
  } catch (error) {
    if (file.format === ".wav") throw error;
    format = ".wav";
    for (const [other, held] of files) if (held.format !== format) files.delete(other);
    return decode(url);
  }
}

/** The clip, decoded. `ready` is there as soon as `promise` has given it. */
export function load(url) {
  if (!buffers.has(url)) {
    const clip = { promise: decode(url), ready: null };
    clip.promise.then(
      (buffer) => (clip.ready = buffer),
      () => {}, // told by the screen that needs it
    );
    buffers.set(url, clip);
  }
  return buffers.get(url);
}

export function loadAgain(url) {
  files.delete(url);
  buffers.delete(url);
  return load(url);
}
