// The published page's own words.

import { both } from "../listen/words.js";

export const TEXTS = {
  heading: both("Estimate “{target}” from a sound", "根据声音估计“{target}”"),
  playNotes: both(
    "Play a few single notes near the microphone, in a quiet room, and let each one ring.",
    "请在安静的房间里靠近麦克风演奏几个单音，并让每个音自然延续。",
  ),
  playSound: both("Record the sound near the microphone, in a quiet room.", "请在安静的房间里靠近麦克风录音。"),
  simulated: "本模型学习的回答来自模拟听者，结果仅用于演示，不代表真人的听感。",
  record: both("Record", "录音"),
  stop: both("Stop", "停止"),
  upload: both("Choose a file", "选择文件"),
  limits: both(
    "Up to {most_seconds} seconds and {most_megabytes} MB. Your recording is analysed on the server and is not kept.",
    "最长 {most_seconds} 秒，最大 {most_megabytes} MB。录音在服务器上分析，不会被保存。",
  ),
  asking: both("Waiting for the microphone…", "正在等待麦克风…"),
  recording: both("Recording. Press Stop when you have finished.", "正在录音，完成后请按“停止”。"),
  sending: both("Listening to it…", "正在分析…"),
  waiting: both("The server is busy. Trying again…", "服务器繁忙，正在重试…"),
  again: both("Send it again", "重新发送"),

  result: both("Result", "结果"),
  untold: both("Can’t tell", "无法判断"),
  untoldWhy: both(
    "The recording is silent, or unlike the sounds that the model learnt from.",
    "录音没有声音，或与模型学习过的声音相差太远。",
  ),
  advice: both(
    "Check that the microphone is on and uncovered, move closer, and keep away from voices, fans and traffic.",
    "请确认麦克风已开启且未被遮挡，再靠近一些，并远离人声、风扇和车流。",
  ),
  quality: both("Expected quality", "预期品质"),
  price: both("Estimated price", "估计价格"),
  range: both(
    "The model’s {n} classes range from {least} to {most}.",
    "模型所知的 {n} 个类别介于 {least} 与 {most} 之间。",
  ),
  unheard: "对模型从未听过的乐器，此估计未必优于猜测。检验结果（英文）：",
  likeliest: both("Sounds most like", "听起来最像"),
  probabilities: both("Probabilities", "各类别的概率"),
  onlyThese: both(
    "The model knows only these, so anything else is shared out among those that it resembles.",
    "模型只认识这些类别，其他声音会被归入与之相近的类别。",
  ),
  others: both("{n} others", "其他 {n} 个类别"),
  interval: both("95% interval: {low} to {high}", "95% 区间：{low} 至 {high}"),
  noInterval: both("The model had too few clips to give an interval.", "训练片段太少，无法给出区间。"),
  byNote: both("Note by note", "逐音结果"),
  overTime: both("Over time", "随时间的变化"),
  darker: both("A stronger colour is a surer answer.", "颜色越浓，把握越大。"),
  bands: both("Lines are values, and bands their 95% intervals.", "横线为估计值，色带为其 95% 区间。"),
  asTable: both("As a table", "以表格显示"),
  seconds: both("Seconds", "秒"),

  trust: both("How far to trust it", "可信程度"),
  tested: both(
    "{title} on {n} clips that it had not learnt from: {value} (95% interval {low} to {high}).",
    "在 {n} 个未参与训练的片段上，{title}为 {value}（95% 区间 {low} 至 {high}）。",
  ),
  testedOnly: both(
    "{title} on {n} clips that it had not learnt from: {value}.",
    "在 {n} 个未参与训练的片段上，{title}为 {value}。",
  ),
  guessing: both("Guessing gives {chance}.", "随机猜测为 {chance}。"),
  noBetter: both("This model has not been shown to do better than guessing.", "尚无证据表明本模型优于随机猜测。"),
  sameRecording: both(
    "Those clips came from the same recordings as its training clips.",
    "这些片段与训练片段来自相同的录音。",
  ),
  yourRoom: both("With another room and microphone, it may do much worse.", "换了房间和麦克风，效果可能差得多。"),
};

export const METRICS = {
  accuracy: both("Accuracy", "准确率"),
  rmse: both("Typical error (root mean square)", "典型误差（均方根）"),
};

/** By the server's code, the browser's error or the page's own reason. */
export const PROBLEMS = {
  insecure: both(
    "Browsers allow the microphone only over HTTPS, and this page came over plain HTTP. Record with your phone’s recorder app, then choose that file.",
    "浏览器只允许 HTTPS 页面使用麦克风，而本页面使用的是 HTTP。请先用手机的录音应用录音，再选择该文件。",
  ),
  no_recorder: both("This browser cannot record. Choose a file instead.", "此浏览器无法录音，请改为选择文件。"),
  NotAllowedError: both(
    "The microphone was not allowed. Allow it in the browser’s settings for this site, or choose a file.",
    "未获准使用麦克风。请在浏览器的网站设置中允许，或选择文件。",
  ),
  no_microphone: both(
    "No microphone could be used. Close other apps that use it, or choose a file.",
    "无法使用麦克风。请关闭正在使用它的其他应用，或选择文件。",
  ),
  too_large: both(
    "That file is too large: the limit is {most_megabytes} MB. Choose a shorter one.",
    "文件过大，上限为 {most_megabytes} MB。请选择较短的录音。",
  ),
  too_long: both(
    "That recording lasts more than {most_seconds} seconds. Choose a shorter one.",
    "录音超过 {most_seconds} 秒，请选择较短的录音。",
  ),
  unreadable: both(
    "That could not be read as audio. Use WAV, FLAC, MP3, M4A, Ogg or WebM, at up to 192 kHz and 8 channels.",
    "无法读取该音频。请使用 WAV、FLAC、MP3、M4A、Ogg 或 WebM，最高 192 kHz、8 声道。",
  ),
  too_slow: both("The recording took too long to arrive.", "录音上传超时。"),
  busy: both("The server is still busy. Please try again in a minute.", "服务器仍然繁忙，请稍后再试。"),
  offline: both("The server did not answer. Check your connection.", "服务器没有响应，请检查网络。"),
  gone: both("This page has been withdrawn.", "本页面已撤下。"),
  broken: both("The model cannot be used. Tell whoever gave you the link.", "模型无法使用，请告知提供链接的人。"),
};
