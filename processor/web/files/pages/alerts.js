// Critical results that wait for an answer, and the safety findings about them.
import { api } from "../lib/api.js";
import { withClinic } from "../lib/centre.js";
import { element, link, note } from "../lib/dom.js";
import { list, pageOf, shared } from "../lib/list.js";
import { attempt } from "../lib/notices.js";
import { ago, t, word, wordBadge } from "../lib/words.js";

/** @typedef {import("../lib/types.js").Alert} Alert */
/** @typedef {import("../lib/types.js").Rejected} Rejected */
/** @typedef {{id: string, tenantId: string, kind: string, subject: string, openedAt: string, alert?: Alert}} Finding */

/** @param {Alert} alert */
export const alertName = (alert) =>
  [alert.result, alert.patientIdentifier].filter(Boolean).join(", ") || alert.alertId;

/** @param {Alert} alert */
function acknowledge(alert) {
  const what = { what: alertName(alert) };
  /** @param {string} route */
  const post = (route) => api(route, { tenant: alert.tenantId }, { alertId: alert.alertId });
  return attempt(t("acknowledging", what), async () => {
    await post("alerts/acknowledge");
    return {
      text: t("acknowledged", what),
      undo: () => post("alerts/reopen").then(() => ({ text: t("alertOpenAgain", what) })),
    };
  });
}

/** @type {import("../lib/rows.js").Column<Alert>[]} */
const ALERT_COLUMNS = [
  {
    title: t("result"),
    width: 1.5,
    cell: (row) => [element("b", {}, row.result), note(row.locationName), note(row.alertId)],
  },
  { title: t("patient"), cell: (row) => row.patientIdentifier },
  { title: t("seen"), cell: (row) => ago(row.happenedAt) },
  {
    title: t("status"),
    width: 1.3,
    cell: (row) => [
      wordBadge("alert", row.state),
      note(t("attendingPage", { state: word("page", row.page) })),
      note(t("backupPage", { state: word("page", row.backupPage) })),
    ],
  },
];

/** @param {Finding} finding */
function subjectOf({ kind, subject, alert }) {
  if (alert) return [alertName(alert), note(subject)];
  if (kind === "messages_held") return word("reason", subject);
  return kind.endsWith("_site")
    ? subject
    : [t(kind === "pending_order" ? "orderInOpenmrs" : "alertNotOpen"), note(subject)];
}

/** @type {import("../lib/rows.js").Column<Finding>[]} */
const FINDING_COLUMNS = [
  { title: t("finding"), cell: (row) => word("finding", row.kind) },
  { title: t("about"), cell: subjectOf },
  { title: t("since"), cell: (row) => ago(row.openedAt) },
];

/** @type {(place: import("../lib/types.js").Place) => import("../lib/types.js").Page} */
export default function alerts(place) {
  const { tenant } = place;
  /** @type {() => Promise<{rows: Alert[], refused: Rejected[]}>} */
  const open = shared(() => api("alerts", { tenant }));
  /** @type {import("../lib/rows.js").Column<Rejected>[]} */
  const refusedColumns = [
    { title: t("received"), cell: (row) => [wordBadge("rejectedKind", row.kind), note(ago(row.receivedAt))] },
    { title: t("reason"), width: 2, cell: (row) => row.reason },
    {
      title: t("whatToDo"),
      width: 1.5,
      cell: () => [
        t("nobodyWasPaged"),
        note(place.me.access === "operator" && link("#/set-aside", word("tab", "set-aside"))),
      ],
    },
  ];
  return {
    title: t("alertsTitle"),
    parts: [
      list(place, {
        name: "alerts",
        title: t("openAlerts"),
        fetch: async (paging) => pageOf((await open()).rows, paging),
        key: (row) => `${row.tenantId} ${row.alertId}`,
        columns: withClinic(tenant, ALERT_COLUMNS),
        actions: () => [[t("acknowledge"), acknowledge]],
        empty: t("noAlerts"),
        short: true,
      }),
      list(place, {
        name: "refused",
        title: t("refusedResults"),
        fetch: async (paging) => pageOf((await open()).refused, paging),
        key: (row) => row.id,
        columns: withClinic(tenant, refusedColumns),
        empty: t("noRefusedResults"),
        short: true,
      }),
      list(place, {
        name: "findings",
        title: t("findings"),
        async fetch(paging) {
          /** @type {[import("../lib/types.js").Rows<Finding>, {rows: Alert[]}]} */
          const [findings, { rows }] = await Promise.all([api("findings", { tenant, ...paging }), open()]);
          /** @param {Finding} finding */
          const alertOf = (finding) =>
            rows.find((alert) => alert.tenantId === finding.tenantId && alert.alertId === finding.subject);
          return {
            ...findings,
            rows: findings.rows.map((finding) => ({ ...finding, alert: alertOf(finding) })),
          };
        },
        key: (row) => row.id,
        columns: withClinic(tenant, FINDING_COLUMNS),
        empty: t("noFindings"),
        short: true,
      }),
    ],
  };
}
