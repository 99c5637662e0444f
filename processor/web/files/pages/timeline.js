// One visit, and all that has happened to it.
import { api } from "../lib/api.js";
import { element, heading, note } from "../lib/dom.js";
import { panel, shared } from "../lib/list.js";
import { PATIENT, recordCall, VISIT_COLUMNS, visitActions, visitKey } from "../lib/patients.js";
import { Table } from "../lib/rows.js";
import { actorName, clinicTime, t, why, word } from "../lib/words.js";

/**
 * @typedef {{at: string, localTime: string, what: string, kind: string | null, reason: string | null,
 *   localStart: string | null, status: string | null, to: string | null, text: string | null,
 *   by: string | null}} Line
 */

/** @param {Line} line */
function sentence({ what, kind, localStart, status, to, text }) {
  /** @type {Record<string, string>} */
  const values = {
    kind: word(["called", "called_in_error", "corrected"].includes(what) ? "call" : "kind", kind ?? ""),
    time: clinicTime(localStart ?? ""),
    to: to ?? t("erased"),
    status: status ? word("status", status) : (text ?? ""),
  };
  return word("story", what).replace(/\{(\w+)\}/g, (_, name) => values[name]);
}

/** @param {Line} line */
function entry(line) {
  const isFromOpenmrs = line.kind === null;
  return element(
    "li",
    { className: line.what },
    note(clinicTime(line.localTime)),
    sentence(line),
    !isFromOpenmrs && line.text && element("q", { dir: "auto" }, line.text),
    note(why(line.reason)),
    note(actorName(line.by)),
  );
}

/** @type {(place: import("../lib/types.js").Place) => import("../lib/types.js").Page} */
export default function timeline({ me, tenant, subject }) {
  /** @type {() => Promise<{rows: import("../lib/types.js").Visit[], story: Line[]}>} */
  const fetch = shared(() => api("timeline", { tenant, appointment: subject }));
  const visit = new Table(
    {
      key: visitKey,
      columns: [...VISIT_COLUMNS, PATIENT.lastCall],
      actions: (row) => [[t("recordCall"), (now) => recordCall(now, me.today)], ...visitActions(row)],
    },
    t("visit"),
  );
  return {
    title: t("oneAppointment"),
    parts: [
      {
        node: visit.node,
        load: () =>
          fetch().then(
            ({ rows }) =>
              (afresh) =>
                visit.show(rows, afresh),
          ),
      },
      heading(t("timeline")),
      panel(async () => {
        const { story } = await fetch();
        // A late reminder was due before the booking that it is for.
        const booked = story.find((line) => line.what === "booked");
        const lines = story.map((line) =>
          booked && line.at < booked.at ? { ...line, at: booked.at, localTime: booked.localTime } : line,
        );
        return element(
          "ol",
          { className: "timeline" },
          lines.sort((a, b) => Date.parse(a.at) - Date.parse(b.at)).map(entry),
        );
      }),
    ],
  };
}
