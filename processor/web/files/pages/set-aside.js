// Events that were refused, and messages whose attempts ran out.
import { api } from "../lib/api.js";
import { MESSAGE_COLUMNS, messageName, resend, withClinic } from "../lib/centre.js";
import { ask } from "../lib/dialog.js";
import { note, paragraph, select } from "../lib/dom.js";
import { list } from "../lib/list.js";
import { remembered } from "../lib/memory.js";
import { attempt } from "../lib/notices.js";
import { ago, t, word, wordBadge, wordChoices } from "../lib/words.js";

/** @typedef {import("../lib/types.js").Rejected} Rejected */

/** @param {Rejected} row */
const eventName = (row) =>
  `${word("rejectedKind", row.kind)} ${row.id} (${row.tenantId ?? t("noOneClinic")})`;

/** @param {Rejected} row */
const replay = (row) =>
  attempt(`${t("replay")} ${eventName(row)}`, async () => {
    const { accepted, refused } = await api("rejected/replay", {}, { id: row.id });
    const otherwise = refused > 0 ? "refusedAgain" : "alreadyGone";
    return { text: t(accepted > 0 ? "replayed" : otherwise, { what: eventName(row) }) };
  });

/** @type {(route: string, id: string, what: string, warning: string) => Promise<void>} */
async function discard(route, id, what, warning) {
  if (!(await ask(`${t("discard")}: ${what}`, paragraph(warning), t("discard")))) return;
  await attempt(`${t("discard")} ${what}`, async () => {
    const { discarded } = await api(route, {}, { id });
    return { text: t(discarded > 0 ? "discarded" : "alreadyGone", { what }) };
  });
}

/** @type {import("../lib/rows.js").Column<Rejected>[]} */
const COLUMNS = [
  {
    title: t("event"),
    cell: (row) => [
      wordBadge("rejectedKind", row.kind),
      note(row.kind === "critical_result" && t("nobodyWasPaged")),
    ],
  },
  { title: t("reason"), width: 2, cell: (row) => [row.reason, note(row.id)] },
  { title: t("received"), width: 0.8, cell: (row) => ago(row.receivedAt) },
];

/** @type {(place: import("../lib/types.js").Place) => import("../lib/types.js").Page} */
export default function setAside(place) {
  const kinds = wordChoices("rejectedKind", ["critical_result", "appointment", "clinical", "heartbeat"]);
  const kind = remembered("kind", select([["", t("all")], ...kinds]));
  return {
    title: word("tab", "set-aside"),
    parts: [
      list(place, {
        name: "rejected",
        title: t("rejectedEvents"),
        fetch: (paging) => api("rejected", { order: "newest", kind: kind.value, ...paging }),
        choices: [[t("event"), kind]],
        key: (row) => row.id,
        columns: withClinic(null, COLUMNS),
        actions: () => [
          [t("replay"), replay],
          [t("discard"), (row) => discard("rejected/discard", row.id, eventName(row), t("askDiscardEvent"))],
        ],
        empty: t("noRejected"),
      }),
      list(place, {
        name: "dead-letters",
        title: t("deadLetters"),
        fetch: (paging) => api("dead-letters", { order: "newest", ...paging }),
        key: (row) => row.id,
        columns: withClinic(null, MESSAGE_COLUMNS),
        actions: () => [
          [t("resend"), (row) => resend([row])],
          [
            t("discard"),
            (row) => discard("dead-letters/discard", row.id, messageName(row), t("askDiscardMessage")),
          ],
        ],
        empty: t("noDeadLetters"),
      }),
    ],
  };
}
