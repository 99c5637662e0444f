// What came of an action. It lies over the page, so that it moves nothing, and outlasts the page.
import { Refusal } from "./api.js";
import { button, byId, element } from "./dom.js";
import { knownWord, t } from "./words.js";

const DONE_SHOWN_MS = 30000;

/** @typedef {{text: string, undo?: Work}} Done */
/** @typedef {() => Promise<Done | void>} Work  It gives nothing if the person has backed out. */

/** @type {Map<string, HTMLElement>} */
const failures = new Map();

/**
 * The second click of a double click may land on whatever the first has brought there.
 * @type {(text: string, run: () => void) => HTMLButtonElement}
 */
export const actionButton = (text, run) =>
  button(text, (event) => {
    if (event.detail <= 1) run();
  });

/** @param {unknown} error */
export function explain(error) {
  if (!(error instanceof Refusal)) return String(error);
  const known =
    knownWord("refusal", `${error.route} ${error.status}`) ?? knownWord("refusal", String(error.status));
  const sentence = error.message.replace(/^[a-z]+: (?=is |has |must )/i, "it ");
  return known ?? `${sentence[0].toUpperCase()}${sentence.slice(1)}.`;
}

/** @param {string} doing */
function dismiss(doing) {
  failures.get(doing)?.remove();
  failures.delete(doing);
}

/** @type {(doing: string, error: unknown, again: () => void) => void} */
function sayNotSaved(doing, error, again) {
  const mayPass = error instanceof Refusal && (error.status === 0 || error.status >= 500);
  const notice = element(
    "div",
    { className: "notice bad" },
    element("p", {}, element("b", {}, t("notSaved", { doing })), " ", explain(error)),
    mayPass && actionButton(t("tryAgain"), again),
    actionButton(t("dismiss"), () => dismiss(doing)),
  );
  dismiss(doing);
  failures.set(doing, notice);
  byId("failures").append(notice);
}

/** @type {(text: string, ...buttons: (HTMLElement | undefined)[]) => HTMLElement} */
function say(text, ...buttons) {
  const notice = element("div", { className: "notice" }, element("p", {}, text), buttons);
  byId("done").replaceChildren(notice);
  return notice;
}

/** @type {(doing: string, done: Done) => void} */
function sayDone(doing, { text, undo }) {
  const notice = say(text, undo && actionButton(t("undo"), () => attempt(t("undoing", { doing }), undo)));
  notice.append(actionButton(t("dismiss"), () => notice.remove()));
  setTimeout(() => notice.contains(document.activeElement) || notice.remove(), DONE_SHOWN_MS);
}

/** @type {Set<string>} */
const underWay = new Set();

/**
 * @param {string} doing  names the action, whom it is about and what was typed: no other shares it
 * @param {Work} work
 * @returns {Promise<boolean>} whether it was done
 */
export async function attempt(doing, work) {
  if (underWay.has(doing)) return false;
  underWay.add(doing);
  const saving = say(t("saving", { doing }));
  try {
    const done = await work();
    dismiss(doing);
    if (done) sayDone(doing, done);
    return Boolean(done);
  } catch (error) {
    sayNotSaved(doing, error, () => attempt(doing, work));
    return false;
  } finally {
    saving.remove();
    underWay.delete(doing);
    dispatchEvent(new Event("attempted"));
  }
}

export function clearNotices() {
  [...failures.keys()].forEach(dismiss);
  byId("done").replaceChildren();
}
