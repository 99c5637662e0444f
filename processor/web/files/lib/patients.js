// How the desk's lists show a patient and their visit, and what can be done from such a row.
import { api } from "./api.js";
import { confirmed } from "./confirmed.js";
import { ask } from "./dialog.js";
import { badge, clinicAddress, element, field, link, note, paragraph, phone, select } from "./dom.js";
import { remembered } from "./memory.js";
import { attempt } from "./notices.js";
import {
  actorName,
  ago,
  clinicTime,
  dayName,
  LANGUAGES,
  t,
  why,
  word,
  wordBadge,
  wordChoices,
} from "./words.js";

/** @typedef {import("./types.js").Patient} Patient */
/** @typedef {import("./types.js").Visit} Visit */

/** @param {{patientName: string | null, patientIdentifier?: string | null, phoneNumber?: string | null}} row */
export const nameOf = (row) => row.patientName ?? row.patientIdentifier ?? row.phoneNumber ?? t("noName");
/** @param {Patient} row */
export const visitKey = (row) => row.appointmentUuid;
/** @param {Patient} row */
export const visitLink = (row) =>
  link(clinicAddress(row.tenantId, "timeline", row.appointmentUuid), clinicTime(row.localStart));

/** @param {Visit} row */
function belief({ untrueNews, untrueStart, localStart, standing, clinicClosed, remote }) {
  const hasRightTime = untrueStart === localStart && standing === "booked" && !clinicClosed;
  if (untrueNews === "come" && hasRightTime) return t(remote ? "believesInPerson" : "believesRemote");
  if (untrueNews === "come") return t("believesCome", { time: clinicTime(untrueStart ?? "") });
  return untrueNews && t(untrueNews === "off" ? "believesOff" : "believesClosed");
}

/**
 * What recording "was told" will say that the patient now knows.
 * @param {Patient & {timeInDoubt?: boolean}} row
 */
function newsToGive(row) {
  const time = { time: clinicTime(row.localStart) };
  if (row.reason === "likely_duplicate") return t("tellDuplicate", time);
  if (row.shown.startsWith("come")) {
    if (row.timeInDoubt && row.startDateTime === null) return t("tellInDoubt");
    return t(row.remote ? "tellRemote" : "tellCome", time);
  }
  return row.shown.startsWith("off") ? t("tellOff") : t("tellClosed", time);
}

/** @param {Visit} row */
export const visitState = (row) => [
  row.standing === "unfamiliar_status" ? badge(row.status ?? "") : wordBadge("standing", row.standing),
  " ",
  row.confirmed && wordBadge("standing", "confirmed"),
  " ",
  row.clinicClosed && badge(t("clinicClosed"), "bad"),
  " ",
  row.standing === "booked" &&
    row.attendance &&
    row.attendance !== "pending" &&
    wordBadge("attendance", row.attendance),
  note(belief(row)),
];

/** @param {Visit} row */
function reminderState(row) {
  const kind = row.reminderKind && row.reminderKind !== "reminder" ? word("kind", row.reminderKind) : null;
  return [
    wordBadge("state", row.reminder),
    note(kind),
    note(row.timeInDoubt && t("timeInDoubt")),
    note(why(row.reason)),
  ];
}

/** @param {Patient} row */
const phoneOf = (row) => [phone(row.phoneNumber), note(row.phoneIsGuardians && t("guardiansPhone"))];

/** @param {Patient} row */
function lastCall(row) {
  if (!row.lastCall) return note(t("notCalled"));
  return [
    badge(word("call", row.lastCall)),
    note(row.lastCallOn && dayName(row.lastCallOn)),
    note([actorName(row.lastCallBy), ago(row.lastCallAt)].filter(Boolean).join(", ")),
    note(row.lastCallNote),
  ];
}

/** @type {Record<"when" | "patient" | "phone" | "lastCall", import("./rows.js").Column<Patient>>} */
export const PATIENT = {
  when: {
    title: t("visit"),
    cell: (row) => [visitLink(row), " ", row.remote && badge(t("remote"), "warn"), note(row.serviceName)],
    plain: (row) => [row.localStart, row.remote && t("remote"), row.serviceName].filter(Boolean).join("; "),
  },
  patient: {
    title: t("patient"),
    cell: (row) => [
      element("bdi", {}, row.patientName ?? t("noName")),
      note(row.patientIdentifier),
      " ",
      row.callOnly && badge(t("callOnly"), "warn"),
      row.barredBy && badge(word("call", row.barredBy), "bad"),
    ],
  },
  phone: { title: t("phone"), cell: phoneOf },
  lastCall: {
    title: t("lastCall"),
    cell: lastCall,
    plain: (row) =>
      [
        row.lastCall && word("call", row.lastCall),
        row.lastCallOn,
        actorName(row.lastCallBy),
        row.lastCallAt,
        row.lastCallNote,
      ]
        .filter(Boolean)
        .join("; "),
  },
};

/** @type {import("./rows.js").Column<Visit>[]} */
export const VISIT_COLUMNS = [
  PATIENT.when,
  PATIENT.patient,
  PATIENT.phone,
  { title: t("status"), cell: visitState },
  { title: t("lastText"), cell: reminderState, width: 1.2 },
];

/**
 * @param {import("./types.js").Me} me
 * @returns {[HTMLSelectElement, [string, HTMLElement][]]} the control, and it as a list's choices
 */
export function programmeChoice(me) {
  const named = me.programmes;
  const control = remembered(
    "programme",
    select([["", t("allProgrammes")], ...named, ["default", t("noProgramme")]]),
  );
  return [control, named.length > 0 ? [[t("programme"), control]] : []];
}

/** @type {(route: string, row: Patient, more?: object) => Promise<any>} */
const aboutVisit = (route, row, more = {}) =>
  api(route, { tenant: row.tenantId }, { appointmentUuid: row.appointmentUuid, ...more });

/**
 * @param {Patient} row
 * @param {string} today
 */
export async function recordCall(row, today) {
  const who = { name: nameOf(row) };
  const outcome = select([["", ""], ...wordChoices("call", Object.keys(LANGUAGES.en.codes.call))]);
  const visitDay = row.localStart.slice(0, 10);
  const last = new Date(Date.parse(today) + 90 * 86400000).toISOString().slice(0, 10);
  const on = element("input", { type: "date", min: today, max: last, disabled: true });
  const text = element("textarea", { maxLength: 500, rows: 2 });
  outcome.required = true;
  outcome.onchange = () => {
    on.required = outcome.value === "will_come";
    on.disabled = !on.required && outcome.value !== "call_later";
    on.value = on.required && visitDay >= today && visitDay <= last ? visitDay : "";
  };
  const content = [
    paragraph(phoneOf(row)),
    row.barredBy && paragraph(element("b", {}, t("alreadyNoted", { outcome: word("call", row.barredBy) }))),
    visitDay >= today && paragraph(newsToGive(row)),
    field(t("outcome"), outcome),
    field(t("onDay"), on),
    field(t("note"), text),
  ];
  if (!(await ask(t("callTo", who), content, t("save")))) return;
  const saving = [t("callTo", who), row.patientIdentifier, word("call", outcome.value), text.value];
  await attempt(saving.filter(Boolean).join(", "), async () => {
    const answer = await aboutVisit("calls", row, {
      outcome: outcome.value,
      on: on.value,
      note: text.value,
      shown: row.shown,
      rang: /^\+\d+$/.test(row.phoneNumber ?? "") ? row.phoneNumber : undefined,
    });
    const othersToo = answer.others.length > 0 && (await askAboutOthers(row));
    const stillBarred = answer.barredBy && answer.barredBy !== outcome.value;
    return {
      text: [
        t("callRecorded", { ...who, outcome: word("call", outcome.value) }),
        othersToo ? t("markedWrongForAll") : "",
        answer.outdated ? t("toldOldNews") : "",
        stillBarred ? t("stillBarred", { outcome: word("call", answer.barredBy) }) : "",
      ]
        .filter(Boolean)
        .join(" "),
      undo: () => undoNote(row, answer.noteId, t("callUndone", who)),
    };
  });
}

/** @type {(row: Patient, noteId: string, text: string) => Promise<import("./notices.js").Done>} */
const undoNote = (row, noteId, text) => aboutVisit("calls/undo", row, { noteId }).then(() => ({ text }));

/** @param {Patient} row  whose number a call has just found to be wrong */
function askAboutOthers(row) {
  const number = { phone: row.phoneNumber ?? "" };
  /** @type {(other: Patient) => HTMLElement} */
  const named = (other) => paragraph([element("bdi", {}, nameOf(other)), note(other.patientIdentifier)]);
  return confirmed("phones/wrong", row.tenantId, number, {
    title: t("othersHaveNumber"),
    yes: t("wrongForAll"),
    no: t("wrongForOne", { name: nameOf(row) }),
    describe: ({ rows }) => rows.length > 0 && [paragraph(t("askWrongForAll", number)), ...rows.map(named)],
  });
}

/** @type {(row: Patient) => import("./rows.js").Action<Patient>} */
export const correctionAction = ({ barredBy }) =>
  !!barredBy && [t("wasMistake", { outcome: word("call", barredBy) }), (row) => correct(row, barredBy)];

/**
 * @param {Patient} row
 * @param {string} corrects
 */
async function correct(row, corrects) {
  const about = { name: nameOf(row), outcome: word("call", corrects) };
  if (!(await ask(t("wasMistake", about), paragraph(t("askCorrect", about)), t("correct")))) return;
  await attempt(`${t("wasMistake", about)}, ${about.name}`, async () => {
    const { noteId } = await aboutVisit("calls", row, { corrects });
    return {
      text: t("corrected", about),
      undo: noteId ? () => undoNote(row, noteId, t("correctionUndone", about)) : undefined,
    };
  });
}

/**
 * @param {Patient} row
 * @param {boolean} callOnly
 * @returns {Promise<import("./notices.js").Done>}
 */
async function setCallOnly(row, callOnly) {
  await aboutVisit("call-only", row, { callOnly });
  return {
    text: t(callOnly ? "markedCallOnly" : "markedTextAgain", { name: nameOf(row) }),
    undo: () => setCallOnly(row, !callOnly),
  };
}

/** @type {(row: Patient) => import("./rows.js").Action<Patient>} */
function callOnlyAction({ callOnly }) {
  const text = t(callOnly ? "textAgain" : "callOnly");
  return (
    callOnly !== "openmrs" && [
      text,
      (row) => attempt(`${text}, ${nameOf(row)}`, () => setCallOnly(row, !callOnly)),
    ]
  );
}

/** @param {Patient} row */
export async function restartReminders(row) {
  const about = { name: nameOf(row), time: clinicTime(row.localStart) };
  if (!(await ask(t("comingAfterAll"), paragraph(t("askRestart", about)), t("restartReminders")))) return;
  await attempt(`${t("restartReminders")}, ${about.name}`, async () => {
    await aboutVisit("reminders/restart", row);
    return { text: t("restarted", about) };
  });
}

/** @type {(row: Visit) => import("./rows.js").Action<Visit>[]} */
export const visitActions = (row) => [
  row.cancelRequested && [t("comingAfterAll"), restartReminders],
  row.standing === "booked" && row.barredBy !== "died" && callOnlyAction(row),
  correctionAction(row),
];
