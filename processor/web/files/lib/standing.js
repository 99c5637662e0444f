// The line that says how far the page can be trusted. Its height is fixed, so it moves nothing.
import { api } from "./api.js";
import { button, byId, element } from "./dom.js";
import { explain } from "./notices.js";
import { refill } from "./steady.js";
import { ago, deviceTime, t, word } from "./words.js";

/** @typedef {{headline: string, words: string}} Warning  The headline is a code, for a phone's one line. */

/**
 * What may make a clinic's lists wrong, gravest first.
 * @param {string} tenant
 * @returns {Promise<Warning[]>}
 */
export async function clinicWarnings(tenant) {
  /** @type {[{rows: import("./types.js").Site[], servicesWait: boolean}, {rows: import("./types.js").Hold[]}]} */
  const [sites, holds] = await Promise.all([api("sites", { tenant }), api("holds", { tenant })]);
  return [
    ...sites.rows.flatMap((site) =>
      site.cause
        ? [
            {
              headline: site.cause,
              words: `${word("siteCause", site.cause)} ${t("lastHeard", { ago: ago(site.heardAt) })}`,
            },
          ]
        : [],
    ),
    ...(sites.servicesWait ? [{ headline: "services_wait", words: t("servicesWait") }] : []),
    ...holds.rows
      .filter((hold) => hold.stops !== "erasing")
      .map((hold) => ({ headline: "held", words: t("held", { why: word("reason", hold.cause) }) })),
    ...sites.rows.filter((site) => site.paused).map(() => ({ headline: "paused", words: t("clinicPaused") })),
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
 * A phone has no room for a whole warning, so it shows a headline and how to read the rest.
 * @type {(warnings: Warning[], isStale: boolean) => HTMLElement[]}
 */
function summarise([first, ...others], isStale) {
  const values = { count: others.length + 1, words: first.words };
  return [
    element(
      "span",
      { className: "whole", role: isStale ? "alert" : null },
      others.length > 0 ? t("firstWarning", values) : first.words,
    ),
    element(
      "span",
      { className: "brief", ariaHidden: "true" },
      element("span", {}, word("headline", first.headline)),
      element("u", {}, t(others.length > 0 ? "readWarnings" : "readWarning", values)),
    ),
  ];
}

/**
 * @param {object} state
 * @param {number} state.loadedAt  0 if it never was
 * @param {boolean} state.isLate
 * @param {unknown} state.failure
 * @param {Warning[]} state.warnings
 */
export function showStanding({ loadedAt, isLate, failure, warnings }) {
  const when = { time: deviceTime(loadedAt) };
  const isStale = isLate || Boolean(failure);
  const stale = `${loadedAt ? t("stale", when) : t("notLoaded")} ${failure ? explain(failure) : t("slow")}`;
  const lines = [...(isStale ? [{ headline: "stale", words: stale }] : []), ...warnings];
  const calm = element("span", {}, loadedAt ? t("upToDate", when) : t("loading"));
  const otherwise = warnings.length > 0 ? "warn" : "";
  byId("standing").hidden = false;
  byId("standing").className = isStale ? "bad" : otherwise;
  byId("content").classList.toggle("stale", isStale);
  refill(summary, element("div", {}, lines.length > 0 ? summarise(lines, isStale) : calm));
  refill(
    more,
    element(
      "div",
      {},
      (lines.length > 0 ? lines.map((line) => line.words) : [t("updatesItself")]).map((line) =>
        element("p", {}, line),
      ),
    ),
  );
}
