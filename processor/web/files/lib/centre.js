// What the pages about several clinics share: naming a clinic, and the operator's actions.
import { api } from "./api.js";
import { confirmed } from "./confirmed.js";
import { clinicAddress, link, note, paragraph } from "./dom.js";
import { attempt } from "./notices.js";
import { ago, count, deviceTime, knownWord, t, why, word, wordBadge } from "./words.js";

/** @typedef {import("./types.js").Message} Message */

/**
 * Puts a column for the clinic first, unless the page is one clinic's.
 * @template {{tenantId: string | null}} Row
 * @param {string | null} tenant
 * @param {import("./rows.js").Column<Row>[]} columns
 * @returns {import("./rows.js").Column<Row>[]}
 */
export const withClinic = (tenant, columns) =>
  tenant
    ? columns
    : [
        {
          title: t("clinic"),
          width: 0.7,
          cell: (row) => (row.tenantId ? link(clinicAddress(row.tenantId), row.tenantId) : t("noOneClinic")),
        },
        ...columns,
      ];

/**
 * @template {{paused: boolean}} Row
 * @param {Row} now
 * @param {(row: Row) => string} nameOf
 * @param {(row: Row, paused: boolean) => Promise<import("./notices.js").Done | void>} change
 * @returns {import("./rows.js").Action<Row>}
 */
export function pauseAction(now, nameOf, change) {
  const text = t(now.paused ? "resume" : "pause");
  return [text, (row) => attempt(`${text} ${nameOf(row)}`, () => change(row, !now.paused))];
}

/** @type {(name: string, paused: boolean) => Promise<import("./notices.js").Done>} */
async function pauseProvider(name, paused) {
  await api("providers/pause", {}, { name, paused });
  return { text: t(paused ? "paused" : "resumed", { name }), undo: () => pauseProvider(name, !paused) };
}

/** @param {import("./types.js").Provider} provider */
export const providerAction = ({ name, state }) =>
  state !== "set_aside" &&
  /** @type {import("./rows.js").Action<any>} */ (
    pauseAction(
      { paused: state === "paused" },
      () => name,
      (_, paused) => pauseProvider(name, paused),
    )
  );

/**
 * For an operator. A warning that the page has no words for is left as the centre gave it.
 * @param {import("./types.js").Site} site
 */
export const siteWarnings = (site) =>
  site.warnings
    .map(
      (words, index) =>
        knownWord("siteWarning", site.warningCodes[index])
          ?.replace("{bookings}", count(site.timesInDoubt ?? 0))
          .replace("{patients}", count(site.returnDatesFound ?? 0)) ?? words,
    )
    .join("; ");

/** @type {import("./rows.js").Column<Message>[]} */
export const MESSAGE_COLUMNS = [
  {
    title: t("message"),
    cell: (row) => link(clinicAddress(row.tenantId, "timeline", row.appointmentUuid), word("kind", row.kind)),
  },
  { title: t("status"), cell: (row) => [wordBadge("state", row.state), note(why(row.reason))], width: 1.6 },
  { title: t("provider"), cell: (row) => row.provider, width: 0.7 },
  { title: t("when"), cell: (row) => ago(row.attemptedAt ?? row.expiresAt) },
];

/** @param {Message} row */
export const messageName = (row) => `${word("kind", row.kind)} (${row.tenantId}, ${row.id.slice(0, 6)})`;

/** @param {Message[]} rows */
export function resend(rows) {
  const what = rows.length === 1 ? messageName(rows[0]) : t("theseMessages", { count: count(rows.length) });
  const body = { ids: rows.map((row) => row.id), unknownToo: rows.some((row) => row.state === "unknown") };
  /** @param {{failed: number, unknown: number, lastAttemptAt: string | null}} found */
  const describe = ({ failed, unknown, lastAttemptAt }) =>
    failed + unknown > 0 && [
      paragraph(t(unknown > 0 ? "askResendUnknown" : "askResend")),
      lastAttemptAt && paragraph(t("lastAttempt", { time: deviceTime(lastAttemptAt) })),
      failed + unknown < rows.length &&
        paragraph(t("noLongerFailed", { count: count(rows.length - failed - unknown) })),
    ];
  return attempt(`${t("resend")} ${what}`, async () => {
    const done = await confirmed("unreached/resend", null, body, {
      title: `${t("resend")}: ${what}`,
      yes: t("resend"),
      describe,
    });
    return done && { text: t("resent", { what, resent: done.resent, dropped: rows.length - done.resent }) };
  });
}
