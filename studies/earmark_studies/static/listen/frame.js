// What surrounds every screen: the title, progress, notices, the footer and the keys that work everywhere.

import { troubles } from "./api.js";
import { button, el, fill, paragraphs, setText } from "./dom.js";
import * as outbox from "./outbox.js";
import { stop } from "./player.js";
import { session, setAside, withdraw } from "./session.js";
import { study } from "./study.js";
import { WORDS, language, say } from "./words.js";

const [header, main, footer] = ["header", "main", "footer"].map((tag) => document.querySelector(tag));
const [connection, refusals] = ["connection", "refusals"].map((id) => document.getElementById(id));
const drawn = new Map();
let screen = {};

export const inLab = study.lab_mode && !study.invitation;

/**
 * Replaces the screen. `forward` is the button that Enter presses; `onSpace()` and `onKey(key)` take other keys;
 * `onLeave()` is called before the next screen comes.
 */
export function show({ title, content, forward, hint, keys, progress, ...handlers }) {
  screen.onLeave?.();
  stop();
  screen = { forward, ...handlers };
  const name = say(study.heading || WORDS.study);
  const heading = el(progress ? "h1.quiet" : "h1", { tabindex: -1, dir: "auto" }, title);
  document.title = title === name ? name : `${title} · ${name}`;
  fill(
    header,
    study.preview && el("p.banner", null, say(WORDS.preview)),
    el("p.study", { dir: "auto" }, title !== name && name),
    progress && el("progress", { ...progress, "aria-label": say(WORDS.progress) }),
  );
  fill(
    main,
    heading,
    content,
    forward && el("div.actions", null, forward, hint),
    keys && el("p.keys", null, say(keys)),
  );
  scrollTo(0, 0);
  heading.focus({ preventScroll: true });
}

/** Brings the notices and the footer up to date. */
export function update() {
  const [trouble] = troubles.values();
  const unsent = outbox.unsent();
  const kept = unsent ? say(outbox.lostOnClosing() ? WORDS.keptInTab : WORDS.kept, { n: unsent }) : "";
  const status = trouble?.status ? ` (HTTP ${trouble.status})` : "";
  setText(connection, trouble ? `${say(WORDS.offline, { status })} ${kept}`.trim() : "");

  const notices = session.refusal ? [] : [...new Set([...outbox.refused.values()].map(refusalText))];
  const dismiss = () => [...outbox.refused.keys()].forEach(outbox.dismiss);
  redraw(refusals, notices, () => [
    notices.map((text) => el("p", null, text)),
    notices.length && button(WORDS.dismiss, dismiss, "link"),
  ]);

  const taking = Boolean(session.state && !session.refusal);
  const abandonable = inLab && Boolean(session.token) && !session.refusal && !session.state?.finished;
  redraw(footer, [taking, abandonable], () => [
    taking && confirmed(WORDS.withdraw, WORDS.withdrawHelp, WORDS.withdrawYes, withdraw),
    abandonable && confirmed(WORDS.setAside, WORDS.setAsideHelp, WORDS.setAsideYes, setAside),
  ]);
}

function redraw(node, facts, children) {
  const key = JSON.stringify([language, facts]);
  if (drawn.get(node) !== key) fill(node, children());
  drawn.set(node, key);
}

function refusalText({ token, error }) {
  if (error.status === 409) return say(WORDS.standing);
  return say(token === session.token ? WORDS.askedAgain : WORDS.earlierRefused, { reason: error.message });
}

/** A button that asks before it acts. */
function confirmed(label, explanation, yes, action) {
  function open() {
    stop();
    const failure = el("p.error", { role: "alert" });
    async function act() {
      try {
        await action();
        dialog.close();
      } catch {
        setText(failure, say(WORDS.failed));
      }
    }
    const dialog = el(
      "dialog",
      { "aria-labelledby": "asking", onclose: () => dialog.remove() },
      el("h2", { id: "asking" }, say(label)),
      paragraphs(explanation),
      failure,
      el("div.buttons", null, [button(WORDS.cancel, () => dialog.close(), "plain"), button(yes, act, "danger")]),
    );
    document.body.append(dialog);
    dialog.showModal();
  }
  return button(label, open, "link");
}

addEventListener("keydown", (event) => {
  const { target, key } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || document.querySelector("dialog")) return;
  const within = (selector) => target.matches?.(selector);
  const typing = within("textarea, [type=number], [type=search]");
  let action = null;
  if (key === "Enter" && event.repeat && !typing)
    action = () => {}; // a held key must not run through the screens
  else if (key === "Enter" && !within("button:enabled, textarea, [type=search]")) action = () => pressForward();
  else if (typing) return;
  else if (key === " " && !within("button:enabled, [type=checkbox], [type=radio]:not(:checked)"))
    action = screen.onSpace;
  else if (/^[\d.-]$/.test(key)) action = screen.onKey;
  if (!action) return;
  event.preventDefault();
  if (!event.repeat) action(key);
});

function pressForward() {
  if (screen.forward?.disabled) screen.onBlocked?.();
  else screen.forward?.click();
}
