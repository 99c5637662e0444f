import { api } from "../lib/api.js";
import { note, phone, select } from "../lib/dom.js";
import { list } from "../lib/list.js";
import { remembered } from "../lib/memory.js";
import { correctionAction, PATIENT, programmeChoice, recordCall, visitKey } from "../lib/patients.js";
import { ago, count, dayName, t, why } from "../lib/words.js";

/**
 * @typedef {import("../lib/types.js").Patient & {daysOverdue: number, textsSent: number,
 *   lastTextAt: string | null, supporterPhone: string | null, nextVisitOn: string | null}} Missing
 */

/** @type {import("../lib/rows.js").Column<Missing>[]} */
const COLUMNS = [
  PATIENT.patient,
  {
    ...PATIENT.phone,
    cell: (row) =>
      [
        PATIENT.phone.cell(row),
        row.supporterPhone && [note(t("supportersPhone")), phone(row.supporterPhone)],
      ].flat(),
  },
  {
    ...PATIENT.when,
    cell: (row) =>
      [
        PATIENT.when.cell(row),
        note(row.nextVisitOn && t("nextVisit", { day: dayName(row.nextVisitOn) })),
      ].flat(),
  },
  {
    title: t("daysOverdue"),
    cell: (row) => count(row.daysOverdue),
    plain: (row) => row.daysOverdue,
    width: 0.6,
  },
  {
    title: t("textsSent"),
    cell: (row) => [count(row.textsSent), note(row.lastTextAt && ago(row.lastTextAt)), note(why(row.reason))],
    plain: (row) => row.textsSent,
  },
  { ...PATIENT.lastCall, width: 1.2 },
];

/** @type {(place: import("../lib/types.js").Place) => import("../lib/types.js").Page} */
export default function overdue(place) {
  const [programme, programmes] = programmeChoice(place.me);
  const all = remembered(
    "all",
    select([
      ["true", t("everyone")],
      ["false", t("stillToCall")],
    ]),
  );
  return {
    title: t("overdueTitle"),
    parts: [
      list(place, {
        name: "overdue",
        fetch: (paging) =>
          api("overdue", { tenant: place.tenant, programme: programme.value, all: all.value, ...paging }),
        choices: [[t("show"), all], ...programmes],
        key: visitKey,
        columns: COLUMNS,
        actions: (row) => [
          [t("recordCall"), (now) => recordCall(now, place.me.today)],
          correctionAction(row),
        ],
        empty: t("nobodyOverdue"),
        exports: true,
      }),
    ],
  };
}
