// The clinics that somebody covers, worst first.
import { api } from "../lib/api.js";
import { pauseAction, siteWarnings } from "../lib/centre.js";
import { confirmed } from "../lib/confirmed.js";
import { badge, clinicAddress, link, note, paragraph, select } from "../lib/dom.js";
import { list } from "../lib/list.js";
import { remembered } from "../lib/memory.js";
import { ago, count, deviceTime, t, word, wordBadge } from "../lib/words.js";

/** @typedef {import("../lib/types.js").Site} Site */

/**
 * Resuming also ends a closure that has begun, so then it asks first. Pausing would not bring those dates back.
 * @type {(site: Site, paused: boolean) => Promise<import("../lib/notices.js").Done | void>}
 */
async function setPaused(site, paused) {
  const done = await confirmed(
    "sites/pause",
    site.tenantId,
    { paused },
    {
      title: `${t("resume")} ${site.name}`,
      yes: t("resume"),
      describe: ({ closedUntil }) =>
        closedUntil && paragraph(t("askReopen", { time: deviceTime(closedUntil) })),
    },
  );
  return (
    done && {
      text: t(paused ? "paused" : "resumed", { name: site.name }),
      undo: done.closedUntil || !done.changed ? undefined : () => setPaused(site, !paused),
    }
  );
}

/** @type {(place: import("../lib/types.js").Place) => import("../lib/types.js").Page} */
export default function sites(place) {
  const isOperator = place.me.access === "operator";
  const trouble = select([
    ["", t("all")],
    ["true", t("inTrouble")],
  ]);
  trouble.value = place.subject === "trouble" ? "true" : "";
  remembered("trouble", trouble);
  const group = remembered("group", select([["", t("all")], ...place.me.groups]));
  /** @type {[string, HTMLElement][]} */
  const choices = [
    [t("show"), trouble],
    [t("group"), group],
  ];
  /** @type {import("../lib/rows.js").Column<Site>[]} */
  const columns = [
    {
      title: t("clinic"),
      cell: (site) => [
        link(clinicAddress(site.tenantId), site.name),
        note(site.name !== site.tenantId && site.tenantId),
        note(site.distribution),
      ],
    },
    {
      title: t("status"),
      cell: (site) => [
        wordBadge("site", site.state),
        " ",
        site.paused ? wordBadge("provider", "paused") : site.closedUntil && badge(t("closedToday")),
      ],
    },
    { title: t("lastContact"), cell: (site) => ago(site.heardAt) },
    { title: t("backlog"), width: 0.6, cell: (site) => count(site.backlog) },
    {
      title: t("cause"),
      width: 2,
      cell: (site) => (isOperator ? siteWarnings(site) : site.cause && word("siteCause", site.cause)),
    },
  ];
  return {
    title: t("sitesTitle"),
    parts: [
      list(place, {
        name: "sites",
        fetch: (paging) => api("sites", { inTrouble: trouble.value, group: group.value, ...paging }),
        choices: choices.slice(0, place.me.groups.length > 0 ? 2 : 1),
        key: (site) => site.tenantId,
        columns,
        actions: isOperator
          ? (site) => [site.state !== "set_aside" && pauseAction(site, ({ name }) => name, setPaused)]
          : undefined,
        empty: t("noSites"),
      }),
    ],
  };
}
