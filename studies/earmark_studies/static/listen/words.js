// The page's own words, and choosing among a text's languages.

import { study } from "./study.js";

export const LANGUAGE_NAMES = { en: "English", zh: "中文" };
export const TAGS = { en: "en", zh: "zh-Hans" };

export let language;

export function setLanguage(code) {
  language = code;
  document.documentElement.lang = TAGS[code];
}

export function browserLanguage() {
  const wanted = navigator.languages.map((tag) => tag.slice(0, 2).toLowerCase());
  return wanted.find((code) => study.languages.includes(code)) ?? study.languages[0];
}

/** A text is a string or `{en, zh}`. `values` fill its `{places}`. */
export function say(text, values) {
  const chosen = typeof text === "string" ? text : text?.[language] || Object.values(text ?? {})[0] || "";
  return values ? chosen.replace(/\{(\w+)\}/g, (_, name) => values[name]) : chosen;
}

export const both = (en, zh) => ({ en, zh });

export const WORDS = {
  study: both("Listening study", "听音实验"),
  language: "Language · 语言",
  minute: both("This takes about a minute.", "大约需要 1 分钟。"),
  minutes: both("This takes about {n} minutes.", "大约需要 {n} 分钟。"),
  consent: both("Before you take part", "参加之前"),
  agree: both("I have read this, and I agree to take part", "我已阅读以上内容，并同意参加"),
  start: both("Start", "开始"),
  continue: both("Continue", "继续"),
  next: both("Next", "下一题"),
  loading: both("Loading…", "正在加载…"),
  instructions: both("Instructions", "实验说明"),
  volume: both("Set your volume", "调节音量"),
  volumeHelp: both(
    "Turn your volume down, then play this sound. It is the loudest in the study.\n\n" +
      "Raise the volume until it is clear and comfortable, and leave it there until the end.",
    "请先调低音量，再播放这段声音。它是本实验中最响的一段。\n\n把音量调到清楚、舒适为止，之后请不要再调整。",
  ),
  part: both("Part {n} of {total}", "第 {n} 部分，共 {total} 部分"),
  examples: both("Get to know the sounds", "熟悉声音"),
  examplesHelp: both(
    "Listen to these clips first. They play one after another, and there is nothing to answer.",
    "请先听完这些片段。它们会依次播放，不需要作答。",
  ),
  examplesHeard: both("{n} of {total} heard", "已听 {n} 段，共 {total} 段"),
  practice: both("Practice", "练习"),
  practiceOver: both("The practice is over", "练习结束"),
  practiceOverHelp: both("From here on, your answers count.", "从现在起，您的答案将计入结果。"),
  trial: both("Trial {n} of {total}", "第 {n} 题，共 {total} 题"),
  progress: both("Progress", "进度"),

  play: both("Play", "播放"),
  playAgain: both("Play again", "再次播放"),
  stop: both("Stop", "停止"),
  playing: both("Playing…", "正在播放…"),
  playingTurn: both("Playing {n} of {total}", "正在播放第 {n} 遍，共 {total} 遍"),
  playsTimes: both("Plays {total} times", "共播放 {total} 遍"),
  heard: both("Heard", "已听完"),
  noOutput: both("No sound is coming out. Check your headphones or speakers.", "无法输出声音，请检查耳机或音箱。"),
  unplayable: both("This sound could not be loaded.", "无法加载这段声音。"),
  tryAgain: both("Try again", "重试"),
  listenFirst: both("Listen to the end first.", "请先听完。"),
  listenToAll: both("Listen to each sound to the end.", "请听完每一段声音。"),
  answerFirst: both("Give your answer.", "请作答。"),
  answersLeft: both("Still to answer: {n}", "尚未作答：{n}"),
  unset: both("Not set yet", "尚未选择"),
  keys: both("Keys: Space plays, Enter goes on.", "快捷键：空格键播放，回车键继续。"),
  numberKeys: both("Keys: Space plays, numbers answer, Enter goes on.", "快捷键：空格键播放，数字键作答，回车键继续。"),

  break: both("Take a break", "休息一下"),
  blocksDone: both("You have finished block {n} of {total}.", "您已完成第 {n} 组，共 {total} 组。"),
  breakFree: both("Rest for as long as you like.", "您可以随意休息，准备好后再继续。"),
  breakTimed: both(
    "Please rest your ears. You can go on when the time is up.",
    "请让耳朵休息一下，倒计时结束后即可继续。",
  ),
  breakOver: both("The break is over.", "休息结束。"),

  saving: both("Saving your answers…", "正在保存您的答案…"),
  savingHelp: both("Please keep this page open.", "请不要关闭本页面。"),
  thanks: both("Thank you", "感谢您的参与"),
  stored: both("All your answers are stored. You can close this page.", "您的答案已全部保存，可以关闭本页面了。"),
  storedInLab: both("All your answers are stored.", "您的答案已全部保存。"),
  code: both("Your completion code", "您的完成码"),

  preview: both("Preview. These answers stay out of the results.", "预览模式：这些答案不会计入结果。"),
  offline: both("The server cannot be reached{status}. Trying again…", "暂时无法连接服务器{status}，正在重试…"),
  kept: both("Answers kept on this device until then: {n}.", "已有 {n} 个答案暂存在本设备上。"),
  keptInTab: both("Do not close this tab. Answers not sent yet: {n}.", "请不要关闭本标签页，还有 {n} 个答案尚未发送。"),
  standing: both(
    "A trial had been answered already. The earlier answer stands.",
    "有一题此前已经作答，以先前的答案为准。",
  ),
  askedAgain: both(
    "The server did not accept an answer, so that trial is asked again. {reason}",
    "服务器没有接受一个答案，请重新回答该题。{reason}",
  ),
  earlierRefused: both(
    "The server did not accept an answer from an earlier session. Please tell the researcher. {reason}",
    "服务器没有接受此前一次实验的答案，请告知研究人员。{reason}",
  ),
  dismiss: both("Dismiss", "知道了"),

  withdraw: both("Withdraw from this study", "退出本实验"),
  withdrawHelp: both("All your answers will be deleted. This cannot be undone.", "您的全部答案将被删除，且无法恢复。"),
  withdrawYes: both("Withdraw and delete my answers", "退出并删除我的答案"),
  failed: both("The server did not confirm this. Please try again.", "服务器未确认此操作，请重试。"),
  cancel: both("Cancel", "取消"),
  nextListener: both("Next listener", "下一位听者"),
  setAside: both("Set this session aside", "搁置本次实验"),
  setAsideHelp: both(
    "Its answers so far are kept, and this computer is ready for another listener. The session cannot be taken up again.",
    "已作答的内容会保留，本机可供下一位听者使用。搁置后无法再继续本次实验。",
  ),
  setAsideYes: both("Set aside", "搁置"),
  startAgain: both("Start again", "重新开始"),
  cannotGoOn: both("The study cannot go on", "实验无法继续"),
};

/** A heading and an explanation for each code with which the server refuses a listener. */
export const REFUSALS = {
  draft: [both("This study has not opened yet", "本实验尚未开始"), both("Please come back later.", "请稍后再来。")],
  closed: [both("This study has closed", "本实验已结束"), both("It takes no new listeners.", "不再接受新的听者。")],
  full: [
    both("This study is full", "本实验名额已满"),
    both("It has all the listeners it needs.", "听者人数已经足够。"),
  ],
  invitation: [
    both("This study needs a personal link", "本实验需要专属链接"),
    both("Open the whole link from your invitation, or ask for a new one.", "请打开邀请中的完整链接，或索取新的链接。"),
  ],
  withdrawn: [both("You have withdrawn", "您已退出本实验"), both("Your answers were deleted.", "您的答案已被删除。")],
  preview: [
    both("This preview is out of date", "此预览已过期"),
    both("Open it again from the admin.", "请从管理后台重新打开。"),
  ],
  unknown: [
    both("The server does not know this session", "服务器上找不到本次实验的记录"),
    both("The study may have been changed. Please tell the researcher.", "实验可能已被修改，请告知研究人员。"),
  ],
};
