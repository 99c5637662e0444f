// The line that says how far the page can be trusted. Its height is fixed, so it moves nothing.
import { api } from "./api.js";
import { button, byId, element } from "./dom.js";
import { explain } from "./notices.js";
import { refill } from "./steady.js";
import { ago, deviceTime, t, word } from "./words.js";

/**
 * What may make a clinic's lists wrong, gravest first.
 * @param {string} tenant
 * @returns {Promise<string[]>}
 */
export async function clinicWarnings(tenant) {
  /** @type {[{rows: import("./types.js").Site[], servicesWait: boolean}, {rows: import("./types.js").Hold[]}]} */
  const [sites, holds] = await Promise.all([api("sites", { tenant }), api("holds", { tenant })]);
  return [
    ...sites.rows.flatMap((site) =>
      site.cause ? [`${word("siteCause", site.cause)} ${t("lastHeard", { ago: ago(site.heardAt) })}`] : [],
    ),
    ...(sites.servicesWait ? [t("servicesWait")] : []),
    ...holds.rows
      .filter((hold) => hold.stops !== "erasing")
      .map((hold) => t("held", { why: word("reason", hold.cause) })),
    ...sites.rows.filter((site) => site.paused).map(() => t("clinicPaused")),
  ];
}

const summary = element("summary");
const more = element("div");

/** @param {() => void} refresh */
export function beginStanding(refresh) {
  byId("standing").ariaLabel = t("standing");
  byId("standing").replaceChildren(element("details", {}, summary, more), button(t("refresh"), refresh));
}

/**
 * @param {object} state
 * @param {number} state.loadedAt  0 if it never was
 * @param {boolean} state.isLate
 * @param {unknown} state.failure
 * @param {string[]} state.warnings
 */
export function showStanding({ loadedAt, isLate, failure, warnings }) {
  const when = { time: deviceTime(loadedAt) };
  const isStale = isLate || Boolean(failure);
  const stale = `${loadedAt ? t("stale", when) : t("notLoaded")} ${failure ? explain(failure) : t("slow")}`;
  const lines = [...(isStale ? [stale] : []), ...warnings];
  const first = lines[0] ?? (loadedAt ? t("upToDate", when) : t("loading"));
  const text = lines.length > 1 ? `(${lines.length}) ${first}` : first;
  const otherwise = warnings.length > 0 ? "warn" : "";
  byId("standing").hidden = false;
  byId("standing").className = isStale ? "bad" : otherwise;
  byId("content").classList.toggle("stale", isStale);
  refill(summary, element("div", {}, element("span", { role: isStale ? "alert" : null }, text)));
  refill(
    more,
    element(
      "div",
      {},
      (lines.length > 0 ? lines : [t("updatesItself")]).map((line) => element("p", {}, line)),
    ),
  );
}
