// A clinic's pages. An operator also sees replies, opt-outs and alerts for all clinics at once.
import { action, ago, badge, element, field, form, heading, link, note, phone, table } from "./parts.js";

const timelineLink = (tenant, uuid, text) => link(`#/clinic/${tenant}/timeline/${encodeURIComponent(uuid)}`, text);
const withClinic = (tenant, columns) =>
  (tenant ? columns : { Clinic: (row) => row.tenantId ?? "several or none", ...columns });

function visitColumns(tenant) {
  return {
    When: (row) => timelineLink(tenant, row.appointmentUuid, row.localStart),
    Patient: (row) => [row.patientName ?? "(no name)", note(row.patientIdentifier)],
    Phone: (row) => phone(row.phoneNumber),
    Status: (row) => [row.status ?? "Booked", " ", row.confirmed ? badge("confirmed") : null,
      row.cancelRequested ? badge("asked_to_cancel") : null],
    Reminder: (row) => [badge(row.reminder), " ", row.clinicClosed ? badge("clinic_closed") : null,
      note(row.clinicClosed ? "told to come on a day that is now closed" : null), note(row.reasonInWords)],
  };
}

function siteWarning([site]) {
  if (!["silent", "behind", "mismatched"].includes(site.state)) return null;
  return element("p", {}, badge(site.state),
    ` The centre last heard from this clinic ${ago(site.heardAt)}, so recent changes may be missing.`);
}

const holdWarning = (hold) => (hold.stops === "erasing" ? null
  : element("p", {}, badge("held"), ` Messages are held, because ${hold.meaning}. Those patients are listed to call.`));

function comingDays({ api, reload, tenant }, route, title, ifEmpty) {
  const from = element("input", { type: "date", onchange: reload });
  const days = element("select", { onchange: reload },
    [1, 3, 7, 14, 31].map((number) => element("option", { selected: number === 3 }, String(number))));
  return {
    title,
    tools: form(reload, field("From (today if empty)", from), field("Days", days)),
    load: () => Promise.all([api(route, { tenant, from: from.value, days: days.value }), api("sites", { tenant }),
      api("holds", { tenant })]),
    show: ([visits, sites, holds]) => [
      ...holds.rows.map(holdWarning),
      siteWarning(sites.rows),
      visits.truncated ? note("There are too many appointments to look at. Choose fewer days.") : null,
      table(visits.rows, visitColumns(tenant), ifEmpty),
    ],
  };
}

export const appointments = (context) =>
  comingDays(context, "appointments", "Appointments", "No appointments on these days.");
export const calls = (context) =>
  comingDays(context, "calls", "Patients to call", "Nobody needs a call for these days.");

export function search({ api, reload, tenant }) {
  const text = element("input", { type: "search", required: true, autocomplete: "off" });
  return {
    title: "Find a patient",
    still: true,
    tools: form(reload, field("Phone number or patient identifier", text), element("button", {}, "Search")),
    load: () => (text.value.trim() ? api("search", { tenant }, { text: text.value }) : null),
    show: (found) => [found === null ? note("Each search is recorded, with your name.")
      : table(found.rows, visitColumns(tenant), "Nothing found. Details are erased some days after an appointment.")],
  };
}

export function timeline({ api, tenant, subject }) {
  const line = (entry) => element("li", {}, note(entry.localTime), entry.text.replace(/ \[[0-9a-f]{32}\]$/, ""));
  return {
    title: "One appointment",
    load: () => api("timeline", { tenant, appointment: subject }),
    show: (story) => [
      table(story.rows, visitColumns(tenant)),
      heading("Timeline, in the clinic's time"),
      element("ol", { className: "timeline" },
        [...story.timeline].sort((a, b) => Date.parse(a.at) - Date.parse(b.at)).map(line)),
    ],
  };
}

export function replies({ api, change, tenant }) {
  const close = (row, remind) => () => change("replies/close", { id: row.id, remind });
  const stopsReminders = (row) => ["no_write_back", "refused", "changed_mind"].includes(row.outcome);
  return {
    title: "Replies that need a person",
    load: () => api("replies", { tenant }),
    show: ({ rows }) => [table(rows, withClinic(tenant, {
      From: (row) => [phone(row.from), note(ago(row.receivedAt))],
      Said: (row) => element("bdi", {}, row.text ?? ""),
      "What to do": (row) => [row.meaning, note(row.detail),
        row.appointmentUuid ? note(timelineLink(row.tenantId, row.appointmentUuid, "The appointment")) : null],
      Close: (row) => [action("Done", close(row, false)),
        stopsReminders(row) ? action("Coming after all", close(row, true)) : null],
    }), "No reply needs a person.")],
  };
}

export function optOuts({ api, change, tenant }) {
  const number = element("input", { type: "tel", required: true });
  const add = async () => {
    if (await change("opt-outs", { phone: number.value })) number.value = "";
  };
  const lift = (row) => () => window.confirm(`Has the patient at ${row.phone} asked for messages again?`)
    && change("opt-outs/lift", { phone: row.phone });
  return {
    title: "Numbers that get no messages",
    tools: form(add, field("Phone number", number), element("button", {}, "Stop messages")),
    load: () => api("opt-outs", { tenant }),
    show: ({ rows }) => [table(rows, withClinic(tenant, {
      Number: (row) => row.phone,
      "Asked by": (row) => row.source,
      Since: (row) => ago(row.since),
      Change: (row) => (tenant && row.shared ? note("Shared with other clinics; ask the centre") : action("Lift", lift(row))),
    }), "No number has opted out.")],
  };
}

export function alerts({ api, change, tenant }) {
  const acknowledge = (row) => () => change("alerts/acknowledge", { alertId: row.alertId }, row.tenantId);
  return {
    title: "Alerts and findings",
    load: () => Promise.all([api("alerts", { tenant }), api("findings", { tenant })]),
    show: ([open, findings]) => [
      heading("Critical results that nobody has acknowledged"),
      table(open.rows, withClinic(tenant, {
        Result: (row) => [row.result, note(row.locationName)],
        Patient: (row) => row.patientIdentifier,
        Seen: (row) => ago(row.happenedAt),
        State: (row) => [badge(row.state), note(`page: ${row.page}; backup: ${row.backupPage}`)],
        Answer: (row) => action("Acknowledge", acknowledge(row)),
      }), "No alert is waiting."),
      heading("Safety findings"),
      table(findings.rows, withClinic(tenant, {
        Finding: (row) => row.kind.replaceAll("_", " "),
        About: (row) => row.subject,
        Since: (row) => ago(row.openedAt),
      }), "No findings."),
    ],
  };
}
