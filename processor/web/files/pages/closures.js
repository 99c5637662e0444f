// Closing a day, and telling its patients.
import { api, centreTime } from "../lib/api.js";
import { confirmed } from "../lib/confirmed.js";
import { ask } from "../lib/dialog.js";
import { badge, element, field, form, note, paragraph, textToSend, tick } from "../lib/dom.js";
import { list, pageOf } from "../lib/list.js";
import { attempt } from "../lib/notices.js";
import { count, dayName, deviceTime, money, t, word } from "../lib/words.js";

/**
 * @typedef {{id: string, on: string, text: string, languages: string[], withdrawn: boolean,
 *   waiting: number, sent: number, notSent: number}} Announcement
 * @typedef {{id: string, recipients: number, alreadyTold: number, segments: number, unpriced: number,
 *   goesAt: string | null, exceedsBudget: boolean, staysListed: boolean,
 *   costs: {cost: string, currency: string}[],
 *   leftOut: {reason: string, visits: number}[]}} Forecast
 * @typedef {import("../lib/notices.js").Done} Done
 */

const DAY_MS = 86400000;

/** @type {(tenant: string | null, on: string, closed: boolean) => Promise<Done>} */
async function setClosed(tenant, on, closed) {
  const { changed } = await api("closed-days", { tenant }, { on, closed });
  return {
    text: t(closed ? "dayClosed" : "dayOpened", { day: dayName(on) }),
    undo: changed ? () => setClosed(tenant, on, !closed) : undefined,
  };
}

/** @param {Forecast} forecast */
const describe = (forecast) =>
  element(
    "ul",
    {},
    [
      t("recipients", { count: count(forecast.recipients), segments: count(forecast.segments) }),
      ...forecast.costs.map(({ cost, currency }) => t("costs", { amount: `${money(cost)} ${currency}` })),
      forecast.unpriced > 0 && t("unpriced", { count: count(forecast.unpriced) }),
      forecast.alreadyTold > 0 && t("alreadyTold", { count: count(forecast.alreadyTold) }),
      ...forecast.leftOut.map(({ reason, visits }) =>
        t("leftOut", { count: count(visits), why: word("reason", reason) }),
      ),
      forecast.goesAt &&
        Date.parse(forecast.goesAt) > centreTime() + 60000 &&
        t("waitsUntil", { time: deviceTime(forecast.goesAt) }),
      forecast.exceedsBudget && t("overBudget"),
      forecast.staysListed && t("staysListed"),
      t("privateLeftOut"),
    ].map((line) => line && element("li", {}, line)),
  );

/** @type {(tenant: string | null, body: {on: string, text: string, textIn: Record<string, string>, closeDay: boolean}) => Promise<Done | void>} */
async function announce(tenant, body) {
  const day = { day: dayName(body.on) };
  const texts = [body.text, ...Object.values(body.textIn)].map((text) =>
    element("div", { className: "said ours" }, text),
  );
  const sent = await confirmed("announcements", tenant, body, {
    title: t(body.closeDay ? "closeAndTell" : "tellOnly", day),
    yes: t("send"),
    describe: (forecast) => [...texts, describe(forecast)],
  });
  return (
    sent && {
      text: t(body.closeDay ? "closedAndTold" : "toldOnly", { ...day, count: count(sent.recipients) }),
    }
  );
}

/** @type {(tenant: string | null, row: Announcement) => Promise<void>} */
async function withdraw(tenant, row) {
  const day = { day: dayName(row.on) };
  if (!(await ask(t("withdrawing", day), paragraph(t("askWithdraw")), t("withdraw")))) return;
  await attempt(t("withdrawing", day), () =>
    api("announcements/withdraw", { tenant }, { id: row.id }).then(() => ({ text: t("withdrawnFor", day) })),
  );
}

/** @param {import("../lib/types.js").Place} place */
function closingForm({ me, tenant }) {
  const on = element("input", { type: "date", required: true, min: me.today });
  const close = element("input", { type: "checkbox", defaultChecked: true });
  const text = textToSend({ rows: 3 });
  const code = element("input", { size: 4, maxLength: 3, pattern: "[A-Za-z]{2,3}" });
  const other = textToSend({ rows: 3 });
  const node = form(
    async () => {
      const textIn = other.value.trim() ? { [code.value]: other.value } : {};
      const body = { on: on.value, text: text.value.trim(), textIn, closeDay: close.checked };
      const closeOnly = async () =>
        (await ask(t("closingDay", { day: dayName(body.on) }), paragraph(t("askCloseOnly")), t("closeDay")))
          ? setClosed(tenant, body.on, true)
          : undefined;
      if (
        await attempt(
          t("closingDay", { day: dayName(body.on) }),
          body.text ? () => announce(tenant, body) : closeOnly,
        )
      )
        node.reset();
    },
    field(t("day"), on),
    tick(t("closeDay"), close),
    field(t("textToPatients"), text),
    element(
      "details",
      {},
      element("summary", {}, t("secondLanguage")),
      field(t("languageCode"), code),
      field(t("textInIt"), other),
    ),
    element("button", {}, t("review")),
  );
  node.className = "card";
  node.oninput = () => {
    code.required = Boolean(other.value.trim());
    text.required = code.required || !close.checked;
  };
  node.onreset = () => {
    code.required = false;
    text.required = false;
  };
  return node;
}

/** @param {import("../lib/types.js").Me} me */
const closedDays = (me) =>
  [
    ...new Set(
      me.closedDays.flatMap((span) => {
        const [first, last] = span.split("..").map(Date.parse);
        const from = Math.max(first, Date.parse(me.today));
        return Array.from({ length: Math.min((last - from) / DAY_MS + 1, 366) }, (_, index) =>
          new Date(from + index * DAY_MS).toISOString().slice(0, 10),
        );
      }),
    ),
  ]
    .sort()
    .map((on) => ({ on }));

/** @type {(place: import("../lib/types.js").Place) => import("../lib/types.js").Page} */
export default function closures(place) {
  const { tenant } = place;
  /** @type {import("../lib/rows.js").Column<Announcement>[]} */
  const columns = [
    { title: t("day"), cell: (row) => dayName(row.on) },
    {
      title: t("text"),
      width: 2.5,
      cell: (row) => [element("bdi", {}, row.text), note(row.languages.join(", "))],
    },
    {
      title: t("status"),
      width: 1.3,
      cell: (row) => [
        row.withdrawn && badge(t("withdrawn"), "warn"),
        element("div", {}, t("progress", { sent: row.sent, waiting: row.waiting, notSent: row.notSent })),
      ],
    },
  ];
  return {
    title: t("closuresTitle"),
    parts: [
      note(place.me.clinicPhone && t("clinicPhone", { phone: place.me.clinicPhone })),
      closingForm(place),
      list(place, {
        name: "closed",
        title: t("closedDays"),
        fetch: async (paging) => pageOf(closedDays(await api("me", { tenant })), paging),
        key: (row) => row.on,
        columns: [{ title: t("day"), width: 3, cell: (row) => dayName(row.on) }],
        actions: () => [
          [
            t("openDay"),
            ({ on }) => attempt(`${t("openDay")}, ${dayName(on)}`, () => setClosed(tenant, on, false)),
          ],
        ],
        empty: t("noClosedDays"),
        short: true,
      }),
      list(place, {
        name: "announcements",
        title: t("announcements"),
        fetch: (paging) => api("announcements", { tenant, ...paging }),
        key: (row) => row.id,
        columns,
        actions: (row) => [
          row.waiting > 0 && !row.withdrawn && [t("withdraw"), (now) => withdraw(tenant, now)],
        ],
        empty: t("noAnnouncements"),
        short: true,
      }),
    ],
  };
}
