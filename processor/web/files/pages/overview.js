// The operator's first screen: what needs them now, worst first.
import { api, centreTime } from "../lib/api.js";
import { providerAction, siteWarnings } from "../lib/centre.js";
import { chart } from "../lib/chart.js";
import { confirmed } from "../lib/confirmed.js";
import { badge, clinicAddress, element, heading, link, note, paragraph } from "../lib/dom.js";
import { list, pageOf, panel, shared } from "../lib/list.js";
import { attempt } from "../lib/notices.js";
import { ago, count, countedNote, deviceTime, t, word, wordBadge } from "../lib/words.js";
import { alertName } from "./alerts.js";

/**
 * @typedef {import("../lib/types.js").Hold} Hold
 * @typedef {import("../lib/types.js").Provider} Provider
 * @typedef {{totals: Record<string, number> & {countedAt: string | null}, providers: Provider[], serversDown: string[],
 *   schedulerRuns: boolean, inboundCaughtUp: boolean}} Centre
 * @typedef {{key: string, kind: string, name: string, href?: string, cause: string, wayOut?: string,
 *   since?: string | null, action?: import("../lib/rows.js").Action<Need>}} Need
 */

const HOUR_MS = 3600000;
const CHART_HOURS = 48;
const MOST_SITES = 200;
const STATES = ["delivered", "sent", "unknown", "failed"];

/** @param {{kind: string, messages: number, firstAt: string | null, lastAt: string | null}} row */
const describeKind = ({ kind, messages, firstAt, lastAt }) =>
  element(
    "li",
    {},
    t(firstAt ? "kindGoesFrom" : "kindGoesNow", {
      kind: word("kind", kind),
      count: count(messages),
      time: deviceTime(firstAt ?? ""),
    }),
    lastAt && ` ${t("lastGoesAt", { time: deviceTime(lastAt) })}`,
  );

/** @param {Hold} hold */
function release(hold) {
  const what = { what: `${word("hold", hold.cause)} (${hold.tenantId ?? t("wholeCentre")})` };
  const title = t("releasing", what);
  /** @param {any} follows */
  const describe = (follows) => [
    paragraph(t("askRelease", { ...follows, why: word("reason", hold.cause) })),
    follows.kinds.length > 0 && element("ul", {}, follows.kinds.map(describeKind)),
    hold.cause === "mass_change" && paragraph(t("changesTakenAsMeant", follows)),
    hold.cause === "clock" &&
      paragraph(t("clockTakenAsRight", { time: new Date(centreTime()).toUTCString() })),
  ];
  return attempt(title, async () => {
    const done = await confirmed(
      "holds/release",
      null,
      { id: hold.id },
      { title, yes: t("release"), describe },
    );
    return (
      done && {
        text: t(done.stillHeld > 0 ? "releasedInPart" : "released", {
          ...what,
          count: count(done.stillHeld),
        }),
      }
    );
  });
}

/** @type {(centre: Centre) => Need[]} */
function needsOfCentre({ serversDown, schedulerRuns, inboundCaughtUp }) {
  const isBehind = !inboundCaughtUp && !serversDown.includes("external_broker");
  return [...serversDown, ...(schedulerRuns ? [] : ["scheduler"]), ...(isBehind ? ["inbound"] : [])].map(
    (part) => ({ key: part, kind: "centre", name: word("server", part), cause: word("serverDown", part) }),
  );
}

/** @type {(hold: Hold) => Need} */
const needOfHold = (hold) => ({
  key: `hold ${hold.id}`,
  kind: "hold",
  name: hold.tenantId ?? t("wholeCentre"),
  href: hold.tenantId ? clinicAddress(hold.tenantId, "calls") : undefined,
  cause: t("holdCause", { why: word("reason", hold.cause), messages: count(hold.messages) }),
  wayOut: hold.wayOut,
  since: hold.since,
  action: hold.cause !== "restore" && [t("release"), () => release(hold)],
});

/** @type {(provider: Provider) => Need} */
const needOfProvider = (provider) => ({
  key: `provider ${provider.name}`,
  kind: "provider",
  name: provider.name,
  cause: [word("provider", provider.state), provider.problem].filter(Boolean).join(": "),
  wayOut: t("clinicsUseIt", { count: count(provider.tenants) }),
  since: provider.downSince,
  action: providerAction(provider),
});

/** @type {(site: import("../lib/types.js").Site) => Need} */
const needOfSite = (site) => ({
  key: `site ${site.tenantId}`,
  kind: "site",
  name: site.name,
  href: clinicAddress(site.tenantId),
  cause: siteWarnings(site),
  since: site.state === "silent" ? site.heardAt : null,
});

/** @type {(alerts: {rows: import("../lib/types.js").Alert[], refused: import("../lib/types.js").Rejected[]}) => Need[]} */
const needsOfAlerts = ({ rows, refused }) => [
  ...refused.map((row) => ({
    key: `refused ${row.id}`,
    kind: "refused",
    name: row.tenantId ?? t("noOneClinic"),
    href: "#/set-aside",
    cause: row.reason,
    wayOut: t("nobodyWasPaged"),
    since: row.receivedAt,
  })),
  ...rows.map((alert) => ({
    key: `alert ${alert.tenantId} ${alert.alertId}`,
    kind: "alert",
    name: alert.tenantId,
    href: clinicAddress(alert.tenantId, "alerts"),
    cause: `${alertName(alert)}: ${word("alert", alert.state)}`,
    since: alert.happenedAt,
  })),
];

/** @type {(totals: Centre["totals"], sites: number) => HTMLElement} */
function tiles(totals, sites) {
  /** @type {[string, number, string][]} */
  const all = [
    ["sites", sites, "#/sites/trouble"],
    ["overdue", totals.overdue, "#/overview/needs"],
    ["alerts", totals.alerts, "#/alerts"],
    ["deadLetters", totals.deadLetters, "#/set-aside/dead-letters"],
    ["rejected", totals.rejected, "#/set-aside"],
    ["replies", totals.replies, "#/replies"],
  ];
  return element(
    "div",
    { className: "tiles" },
    all.map(([name, number, href]) =>
      element(
        "a",
        { href, className: number > 0 && name !== "replies" ? "tile bad" : "tile" },
        element("b", {}, count(number)),
        word("tile", name),
      ),
    ),
  );
}

async function activity() {
  /** @type {{rows: Record<string, any>[], countedAt: string | null}} */
  const { rows, countedAt } = await api("activity", { hours: CHART_HOURS });
  const byHour = new Map(rows.map((row) => [Date.parse(row.hour), row]));
  const last = Math.floor(centreTime() / HOUR_MS) * HOUR_MS;
  const bars = Array.from(
    { length: CHART_HOURS },
    (_, index) => last - (CHART_HOURS - 1 - index) * HOUR_MS,
  ).map((time) => ({
    name: deviceTime(time),
    values: STATES.map((state) => byHour.get(time)?.[state] ?? 0),
  }));
  const series = STATES.map((state) => ({ name: word("state", state), tone: state }));
  return [
    chart(t("activity", { hours: CHART_HOURS }), series, bars, count) ??
      element("p", { className: "empty" }, t("nothingSent")),
    countedNote(countedAt),
  ];
}

/** @type {import("../lib/rows.js").Column<Need>[]} */
const NEED_COLUMNS = [
  {
    title: t("what"),
    cell: (need) => [
      badge(word("need", need.kind), need.kind === "site" ? "warn" : "bad"),
      element("div", {}, need.href ? link(need.href, need.name) : need.name),
    ],
  },
  { title: t("cause"), width: 3, cell: (need) => [need.cause, note(need.wayOut)] },
  { title: t("since"), width: 0.8, cell: (need) => need.since && ago(need.since) },
];

/** @type {import("../lib/rows.js").Column<Provider>[]} */
const PROVIDER_COLUMNS = [
  { title: t("provider"), cell: (provider) => [provider.name, note(provider.type)] },
  { title: t("status"), cell: (provider) => wordBadge("provider", provider.state) },
  { title: t("clinics"), cell: (provider) => count(provider.tenants) },
  { title: t("cause"), width: 2, cell: (provider) => provider.problem },
];

/** @type {(place: import("../lib/types.js").Place) => import("../lib/types.js").Page} */
export default function overview(place) {
  /** @type {() => Promise<Centre>} */
  const centre = shared(() => api("overview"));
  const troubled = shared(() => api("sites", { inTrouble: true, limit: MOST_SITES }));
  async function needs() {
    const [state, holds, sites, alerts] = await Promise.all([
      centre(),
      api("holds"),
      troubled(),
      api("alerts"),
    ]);
    const { overdue } = state.totals;
    return /** @type {Need[]} */ ([
      ...needsOfCentre(state),
      ...holds.rows.map(needOfHold),
      ...state.providers.filter((provider) => provider.state !== "up").map(needOfProvider),
      ...(overdue > 0
        ? [
            {
              key: "overdue",
              kind: "centre",
              name: word("tile", "overdue"),
              cause: t("overdueCause", { count: count(overdue) }),
            },
          ]
        : []),
      ...needsOfAlerts(alerts),
      ...sites.rows.map(needOfSite),
    ]);
  }
  return {
    title: word("tab", "overview"),
    parts: [
      panel(() =>
        Promise.all([centre(), troubled()]).then(([{ totals }, sites]) => [
          tiles(totals, sites.total),
          countedNote(totals.countedAt),
        ]),
      ),
      list(place, {
        name: "needs",
        title: t("needsYou"),
        fetch: async (paging) => pageOf(await needs(), paging),
        key: (need) => need.key,
        columns: NEED_COLUMNS,
        actions: (need) => [need.action ?? false],
        empty: t("nothingNeedsYou"),
        short: true,
      }),
      heading(t("activity", { hours: CHART_HOURS })),
      panel(activity),
      list(place, {
        name: "providers",
        title: t("providers"),
        fetch: async (paging) => pageOf((await centre()).providers, paging),
        key: (provider) => provider.name,
        columns: PROVIDER_COLUMNS,
        actions: (provider) => [providerAction(provider)],
        empty: t("noProviders"),
        short: true,
      }),
    ],
  };
}
