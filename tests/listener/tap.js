// Records what a page sends to its speakers. Loaded before the page's own scripts.
// MediaRecorder works away from the main thread, and unlike a worklet it is there on plain HTTP.

(() => {
  const connect = AudioNode.prototype.connect;
  let tap = null;

  function open(context) {
    const output = new MediaStreamAudioDestinationNode(context);
    const silence = new ConstantSourceNode(context, { offset: 0 }); // keeps the recording running between clips
    connect.call(silence, output);
    silence.start();
    const recorder = new MediaRecorder(output.stream, { mimeType: "audio/webm;codecs=pcm" });
    const chunks = [];
    recorder.ondataavailable = ({ data }) => chunks.push(data);
    recorder.start();
    return { context, output, recorder, chunks };
  }

  AudioNode.prototype.connect = function (target, ...rest) {
    if (target instanceof AudioDestinationNode) connect.call(this, (tap ??= open(this.context)).output);
    return connect.call(this, target, ...rest);
  };

  /** Everything played since the last call, as a data URL of a WebM file, or null if nothing was connected. */
  window.takeRecording = async () => {
    if (!tap) return null;
    const { context, recorder, chunks } = tap;
    const until = context.currentTime + 0.3;
    while (context.currentTime < until) await new Promise((resolve) => setTimeout(resolve, 20));
    tap = null;
    await new Promise((resolve) => {
      recorder.onstop = resolve;
      recorder.stop();
    });
    const reader = new FileReader();
    reader.readAsDataURL(new Blob(chunks));
    await new Promise((resolve) => (reader.onload = resolve));
    return reader.result;
  };
})();
