// What patients have written, a thread for each.
import { api } from "../lib/api.js";
import { withClinic } from "../lib/centre.js";
import { ask } from "../lib/dialog.js";
import { element, field, note, paragraph, phone, select, textToSend } from "../lib/dom.js";
import { list } from "../lib/list.js";
import { remembered } from "../lib/memory.js";
import { attempt } from "../lib/notices.js";
import { nameOf, restartReminders, visitLink, visitState } from "../lib/patients.js";
import { actorName, ago, clinicTime, t, why, word } from "../lib/words.js";

/**
 * @typedef {{threadId: string, id: string, at: string, by: string | null, text: string | null,
 *   state: string | null, reason: string | null, needsStaff: boolean, closedBy: string | null}} Entry
 * @typedef {{id: string, tenantId: string | null, from: string, patientName: string | null,
 *   patientIdentifier: string | null, needsStaff: boolean, advice: string[], appointmentUuids: string[],
 *   entries: Entry[], visits: import("../lib/types.js").Visit[]}} Thread
 */

const ENTRIES_SHOWN = 6;

/** @param {Thread} thread */
const whose = (thread) => ({ name: thread.patientName ?? thread.from });

/** @param {Entry} entry */
function bubble(entry) {
  const about = entry.state
    ? [actorName(entry.by), ago(entry.at), word("state", entry.state), why(entry.reason)]
    : [ago(entry.at), entry.closedBy && t("doneBy", { name: actorName(entry.closedBy) })];
  return element(
    "div",
    { className: entry.state ? "said ours" : "said" },
    element("bdi", {}, entry.text),
    note(about.filter(Boolean).join(" · ")),
  );
}

/** @type {import("../lib/rows.js").Column<Thread>[]} */
const COLUMNS = [
  {
    title: t("patient"),
    cell: (row) => [
      element("bdi", {}, row.patientName ?? t("unknownWriter")),
      note(row.patientIdentifier),
      note(phone(row.from)),
    ],
  },
  {
    title: t("messages"),
    width: 1.6,
    cell: ({ entries }) =>
      entries
        .filter((entry, index) => entry.needsStaff || index >= entries.length - ENTRIES_SHOWN)
        .map(bubble),
  },
  {
    title: t("visit"),
    cell: (row) =>
      row.visits.length === 0
        ? note(t("noVisit"))
        : row.visits.map((visit) =>
            element(
              "div",
              {},
              note(!row.patientName && nameOf(visit)),
              visitLink(visit),
              element("div", {}, visitState(visit)),
            ),
          ),
  },
  {
    title: t("whatToDo"),
    width: 1.2,
    cell: (row) => row.advice.map((code) => element("div", {}, word("advice", code))),
  },
];

/**
 * Only what was on the screen is closed, and not a reply that has come since.
 * @param {Thread} thread
 */
function close(thread) {
  const scope = { tenant: thread.tenantId };
  const ids = thread.entries
    .filter((entry) => entry.needsStaff)
    .map((entry) => entry.id)
    .slice(0, 100);
  return attempt(t("closing", whose(thread)), async () => {
    await api("replies/close", scope, { ids });
    return {
      text: t("closed", whose(thread)),
      undo: () => api("replies/reopen", scope, { ids }).then(() => ({ text: t("reopened", whose(thread)) })),
    };
  });
}

/** @param {Thread} thread */
async function answer(thread) {
  const last = thread.entries.filter((entry) => !entry.state).at(-1);
  const text = textToSend({ required: true, rows: 4 });
  const content = [
    last && bubble(last),
    field(t("yourAnswer"), text),
    paragraph(note(t("answerGoesAsTyped", { phone: thread.from }))),
  ];
  if (!(await ask(t("answerTo", whose(thread)), content, t("send")))) return;
  await attempt(`${t("answerTo", whose(thread))}: ${text.value}`, async () => {
    await api("replies/answer", { tenant: thread.tenantId }, { id: last?.id, text: text.value });
    return { text: t("answerQueued", whose(thread)) };
  });
}

/** @type {(thread: Thread) => import("../lib/rows.js").Action<Thread>[]} */
function actions(thread) {
  const requested = thread.visits.filter((visit) => visit.cancelRequested);
  return [
    thread.needsStaff && [t("done"), close],
    thread.visits.length > 0 && [t("answer"), answer],
    ...requested.map(
      (visit) =>
        /** @type {import("../lib/rows.js").Action<Thread>} */ ([
          `${t("comingAfterAll")}${requested.length > 1 ? `: ${clinicTime(visit.localStart)}` : ""}`,
          () => restartReminders(visit),
        ]),
    ),
  ];
}

/** @param {{rows: Thread[], total: number, entries: Entry[], visits: import("../lib/types.js").Visit[]}} answered */
const assemble = ({ rows, total, entries, visits }) => ({
  total,
  rows: rows.map((row) => ({
    ...row,
    entries: entries
      .filter((entry) => entry.threadId === row.id)
      .reverse()
      .sort((a, b) => Date.parse(a.at) - Date.parse(b.at)),
    visits: visits.filter(
      (visit) => visit.tenantId === row.tenantId && row.appointmentUuids.includes(visit.appointmentUuid),
    ),
  })),
});

/** @type {(place: import("../lib/types.js").Place) => import("../lib/types.js").Page} */
export default function replies(place) {
  const all = remembered(
    "all",
    select([
      ["false", t("needingAPerson")],
      ["true", t("everyone")],
    ]),
  );
  return {
    title: t("repliesTitle"),
    parts: [
      list(place, {
        name: "replies",
        fetch: (paging) => api("threads", { tenant: place.tenant, all: all.value, ...paging }).then(assemble),
        choices: [[t("show"), all]],
        key: (row) => row.id,
        columns: withClinic(place.tenant, COLUMNS),
        actions,
        empty: t("noReplies"),
      }),
    ],
  };
}
