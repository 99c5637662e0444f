import { element, select } from "./dom.js";
import { remembered } from "./memory.js";
import { programmeChoice } from "./patients.js";
import { t } from "./words.js";

/**
 * The choices by which a list of coming visits is narrowed.
 * @param {import("./types.js").Me} me
 */
export function comingDays(me) {
  const from = remembered("from", element("input", { type: "date" }));
  const days = select(["1", "3", "7", "14", "31"]);
  const [programme, programmes] = programmeChoice(me);
  days.value = "3";
  remembered("days", days);
  /** @type {[string, HTMLElement][]} */
  const choices = [[t("fromDay"), from], [t("days"), days], ...programmes];
  return { choices, query: () => ({ from: from.value, days: days.value, programme: programme.value }) };
}
