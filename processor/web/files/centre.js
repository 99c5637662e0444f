// The operator's pages. A page has a title, optional tools, load() and show(data).
import { CHART_HOURS, chart } from "./chart.js";
import { ago, badge, count, element, field, form, heading, link, note, table } from "./parts.js";

const clinicLink = (row, text = row.tenantId) =>
  (row.tenantId ? link(`#/clinic/${row.tenantId}/appointments`, text) : null);

function tiles(totals, sites) {
  const troubled = sites.filter((site) => ["silent", "mismatched", "behind"].includes(site.state));
  const tile = (name, number, isTrouble) =>
    element("div", { className: isTrouble && number > 0 ? "tile bad" : "tile" },
      element("b", {}, count(number)), name);
  return element("div", { className: "tiles" },
    tile(`of ${count(sites.length)} sites in trouble`, troubled.length, true),
    tile("messages waiting", totals.waiting), tile("overdue", totals.overdue, true),
    tile("dead letters", totals.deadLetters, true), tile("rejected events", totals.rejected, true),
    tile("replies for staff", totals.replies), tile("open alerts", totals.alerts, true));
}

const SITE_COLUMNS = {
  Site: (site) => [clinicLink(site, site.name), note(site.name === site.tenantId ? null : site.tenantId)],
  State: (site) => badge(site.state),
  "Last contact": (site) => ago(site.heardAt),
  Backlog: (site) => count(site.backlog),
  Warnings: (site) => site.warnings.join("; ") || null,
};

const PROVIDER_COLUMNS = {
  Provider: (provider) => [provider.name, note(provider.type)],
  State: (provider) => badge(provider.state),
  Clinics: (provider) => count(provider.tenants),
  Problem: (provider) => provider.problem,
};

const HOLD_COLUMNS = {
  Holds: (hold) => clinicLink(hold) ?? "The whole centre",
  Cause: (hold) => [badge(hold.cause), note(hold.meaning)],
  Since: (hold) => ago(hold.since),
  Messages: (hold) => count(hold.messages),
  "Way out": (hold) => [hold.wayOut, note(`Hold ${hold.id}`)],
};

export function overview({ api, redraw }) {
  const filter = element("input", { type: "search", oninput: redraw });
  const matches = (site) => `${site.name} ${site.tenantId}`.toLowerCase().includes(filter.value.trim().toLowerCase());
  return {
    title: "Overview",
    tools: form(redraw, field("Find a site", filter)),
    load: () => Promise.all([api("overview"), api("sites"), api("activity", { hours: CHART_HOURS }), api("holds")]),
    show([centre, sites, activity, holds]) {
      if (filter.value.trim()) return [table(sites.rows.filter(matches), SITE_COLUMNS, "No site has that name.")];
      return [
        centre.inboundCaughtUp ? null : element("p", {}, badge("behind"),
          " The inbound role is stopped or behind, so sites are shown as they last were."),
        ...(holds.rows.length > 0 ? [heading("Holds"), table(holds.rows, HOLD_COLUMNS)] : []),
        tiles(centre.totals, sites.rows),
        heading(`Messages in the last ${CHART_HOURS} hours`), chart(activity.rows),
        heading("Providers"),
        table(centre.providers, PROVIDER_COLUMNS, "No providers. Add one with: clinicwire provider add"),
        heading("Sites, worst first"),
        table(sites.rows, SITE_COLUMNS, "No clinics. Add one with: clinicwire tenant add"),
      ];
    },
  };
}

export function setAside({ api }) {
  const limit = 200;
  const advice = (rows, command) => (rows.length === 0 ? null
    : note(`${rows.length === limit ? `The first ${limit} are shown. ` : ""}Once the cause is put right, run: ${command}`));
  return {
    title: "Set aside",
    load: () => Promise.all([api("dead-letters", { limit }), api("rejected", { limit })]),
    show: ([dead, rejected]) => [
      heading("Dead letters"),
      table(dead.rows, {
        Clinic: (row) => clinicLink(row),
        Message: (row) => link(`#/clinic/${row.tenantId}/timeline/${encodeURIComponent(row.appointmentUuid)}`, row.kind),
        Provider: (row) => row.provider,
        "Last tried": (row) => ago(row.attemptedAt),
      }, "No message has run out of attempts."),
      advice(dead.rows, "clinicwire dlq replay"),
      heading("Rejected events"),
      table(rejected.rows, {
        Clinic: (row) => row.tenantId,
        Received: (row) => ago(row.receivedAt),
        Reason: (row) => row.reason,
        Id: (row) => row.id,
      }, "No event has been refused."),
      advice(rejected.rows, "clinicwire rejected replay"),
    ],
  };
}
