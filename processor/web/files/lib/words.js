// The chosen language's strings, and its way with numbers and times.
import en from "../strings/en.js";
import fr from "../strings/fr.js";
import { centreTime } from "./api.js";
import { badge, note } from "./dom.js";

/** @type {Record<string, typeof en>} */
export const LANGUAGES = { en, fr };

const wanted = localStorage.getItem("language") ?? navigator.language.slice(0, 2);
export const language = Object.hasOwn(LANGUAGES, wanted) ? wanted : "en";
const strings = LANGUAGES[language];
const locale = strings.locale;

/** @type {(key: keyof typeof en.text, values?: Record<string, string | number>) => string} */
export const t = (key, values = {}) =>
  strings.text[key].replace(/\{(\w+)\}/g, (_, name) => String(values[name]));

/** @typedef {keyof typeof en.codes} Kind */

/** @type {(kind: Kind, code: string) => string | undefined} */
export const knownWord = (kind, code) => /** @type {Record<string, string>} */ (strings.codes[kind])[code];
/** @type {(kind: Kind, code: string) => string} */
export const word = (kind, code) => knownWord(kind, code) ?? code.replaceAll("_", " ");
/** @type {(kind: Kind, codes: string[]) => string[][]} */
export const wordChoices = (kind, codes) => codes.map((code) => [code, word(kind, code)]);
/** @param {string | null} reason */
export const why = (reason) => reason && word("reason", reason);

const TONES = {
  good: ["in_sync", "up", "delivered", "sent", "confirmed", "acknowledged", "came", "came_late", "signed_in"],
  warn: ["behind", "paused", "unknown", "not_sent", "escalated", "cancel_requested", "skipped", "signed_out"],
  bad: ["set_aside", "silent", "mismatched", "down", "failed", "open", "missed", "critical_result"],
};

/** @type {(kind: Kind, code: string) => HTMLElement} */
export const wordBadge = (kind, code) =>
  badge(word(kind, code), Object.entries(TONES).find(([, codes]) => codes.includes(code))?.[0]);

/** @param {number} number */
export const count = (number) => number.toLocaleString(locale);
/** @param {number} fraction */
export const percent = (fraction) =>
  fraction.toLocaleString(locale, { style: "percent", maximumFractionDigits: 1 });
/** @type {(amount: number | string) => string} */
export const money = (amount) =>
  Number(amount).toLocaleString(locale, { minimumFractionDigits: 2, maximumFractionDigits: 4 });

/** @param {string | null} time */
export function ago(time) {
  if (!time) return t("never");
  const minutes = Math.floor((centreTime() - Date.parse(time)) / 60000);
  const format = new Intl.RelativeTimeFormat(locale);
  if (minutes < 1) return t("justNow");
  if (minutes < 120) return format.format(-minutes, "minute");
  if (minutes < 2880) return format.format(-Math.floor(minutes / 60), "hour");
  return format.format(-Math.floor(minutes / 1440), "day");
}

/** @type {(iso: string, parts: Intl.DateTimeFormatOptions) => string} */
const onWall = (iso, parts) => new Date(`${iso}Z`).toLocaleString(locale, { timeZone: "UTC", ...parts });
/** @type {Intl.DateTimeFormatOptions} */
const DAY = { weekday: "short", day: "numeric", month: "short" };
/** @type {Intl.DateTimeFormatOptions} */
const CLOCK = { hour: "2-digit", minute: "2-digit" };

/** @param {string} date  as 2027-03-10 */
export const dayName = (date) => onWall(`${date}T00:00`, { ...DAY, year: "numeric" });
/** @param {string} month  as 2027-03 */
export const monthName = (month) => onWall(`${month}-01T00:00`, { month: "short", year: "numeric" });
/** @param {number | string} time */
export const deviceTime = (time) => new Date(time).toLocaleString(locale, { weekday: "short", ...CLOCK });
/** @param {string | null} time  which a figure has if it was not counted just now */
export const countedNote = (time) => note(time && t("countedAt", { time: deviceTime(time) }));

/** @param {string} local  on the clinic's clock, which this device's zone must not change */
export function clinicTime(local) {
  if (!/^\d{4}-/.test(local)) return word("reason", "undated");
  if (local.length === "2027-03-10".length) return dayName(local);
  const isThisYear = local.startsWith(String(new Date(centreTime()).getFullYear()));
  return onWall(local.slice(0, 16).replace(" ", "T"), {
    ...DAY,
    ...CLOCK,
    year: isThisYear ? undefined : "numeric",
  });
}

/** @param {string | null} actor  as the audit list has it */
export const actorName = (actor) => actor?.replace(/^(person|token) /, "") ?? "";
