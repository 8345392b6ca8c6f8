// The microphone, with none of the processing that a browser does for speech: it would change the timbre.

const UNPROCESSED = { echoCancellation: false, noiseSuppression: false, autoGainControl: false };
const BITS_PER_SECOND = 192_000;
const TICK_MS = 100;

/** Why this browser cannot record, or null. */
export function obstacle() {
  if (!isSecureContext) return "insecure";
  return navigator.mediaDevices?.getUserMedia && window.MediaRecorder ? null : "no_recorder";
}

/**
 * Records until `stop()` is called, `mostSeconds` have passed or the microphone goes away; `finished` then gives the
 * blob. `onTick(seconds, peak)` is called meanwhile. Call this inside a click, or Safari's level stays at zero.
 */
export async function record(mostSeconds, onTick) {
  const context = new AudioContext();
  let stream, timer;
  function release() {
    clearInterval(timer);
    for (const track of stream?.getTracks() ?? []) track.stop();
    context.close();
  }
  try {
    stream = await navigator.mediaDevices.getUserMedia({ audio: UNPROCESSED });
    const recorder = new MediaRecorder(stream, { audioBitsPerSecond: BITS_PER_SECOND });
    const stop = () => recorder.state === "inactive" || recorder.stop();
    const chunks = [];
    recorder.ondataavailable = ({ data }) => chunks.push(data);
    const finished = new Promise((resolve) => (recorder.onstop = () => resolve(new Blob(chunks)))).finally(release);

    const analyser = new AnalyserNode(context, { fftSize: 4096 });
    const samples = new Float32Array(analyser.fftSize);
    context.createMediaStreamSource(stream).connect(analyser);
    recorder.start();
    const began = performance.now();
    timer = setInterval(() => {
      const seconds = (performance.now() - began) / 1000;
      analyser.getFloatTimeDomainData(samples);
      onTick(seconds, Math.max(...samples.map(Math.abs)));
      if (seconds >= mostSeconds) stop();
    }, TICK_MS);
    // A locked phone stops the timer but not always the microphone.
    document.addEventListener("visibilitychange", stop, { once: true });
    return { stop, finished };
  } catch (error) {
    release();
    throw error;
  }
}
