// Attendance, returns, trials and cost: each a chart, with its table and its file beneath.
import { api } from "../lib/api.js";
import { chart, sum } from "../lib/chart.js";
import { element, field, form, heading, note, select } from "../lib/dom.js";
import { list, pageOf, panel, shared } from "../lib/list.js";
import { remembered } from "../lib/memory.js";
import { programmeChoice } from "../lib/patients.js";
import { count, countedNote, money, monthName, percent, t, word } from "../lib/words.js";

/**
 * @typedef {import("../lib/types.js").Place} Place
 * @typedef {{month: string, tenantId: string | null, programme: string | null, withheld: boolean,
 *   currency: string | null} & Record<string, any>} Month
 * @typedef {{trial: string, arm: string, size: number, due: number | null, rate: number | null,
 *   difference: number | null, low: number, high: number, finding: string | null,
 *   withheld: boolean}} Arm
 */

const ATTENDANCE = {
  came: "delivered",
  cameLate: "sent",
  cameElsewhere: "elsewhere",
  rebooked: "other",
  transferred: "moved",
  died: "dark",
  cancelled: "idle",
  missed: "failed",
  unknown: "unknown",
  pending: "faint",
};
const RETURNS = { returnedAfterText: "delivered", returnedAfterCall: "other" };

/** @type {import("../lib/rows.js").Column<Month>} */
const MONTH = {
  title: t("month"),
  width: 1.4,
  cell: (row) => [
    monthName(row.month),
    note(row.withheld && t("withheld", { programme: row.programme ?? "", clinic: row.tenantId ?? "" })),
  ],
  plain: (row) => (row.withheld ? `${row.month} ${row.programme} ${row.tenantId}` : row.month),
};

/** @type {(name: string, format?: (value: any) => string) => import("../lib/rows.js").Column<Month>} */
const figure = (name, format = count) => ({
  title: word("figure", name),
  cell: (row) => (row[name] === null ? null : format(row[name])),
  plain: (row) => (row[name] === null ? "" : Number(row[name])),
});

/** @type {(title: string, rows: Month[], tones: Record<string, string>) => HTMLElement | null} */
function countChart(title, rows, tones) {
  const names = Object.keys(tones);
  const open = rows.filter((row) => !row.withheld);
  const bars = [...new Set(open.map((row) => row.month))].map((month) => ({
    name: monthName(month),
    values: names.map((name) => sum(open.filter((row) => row.month === month).map((row) => row[name]))),
  }));
  return chart(
    title,
    names.map((name) => ({ name: word("figure", name), tone: tones[name] })),
    bars,
    count,
  );
}

/** @param {Month[]} rows */
const costCharts = (rows) =>
  [...new Set(rows.map((row) => row.currency))].map((currency) =>
    chart(
      t("cost"),
      [
        { name: t("otherMessagesCost"), tone: "delivered" },
        { name: word("figure", "followUpCost"), tone: "unknown" },
      ],
      rows
        .filter((row) => row.currency === currency)
        .map((row) => ({
          name: monthName(row.month),
          values: [row.cost - row.followUpCost, Number(row.followUpCost)],
        })),
      (amount) => `${money(amount)} ${currency}`,
    ),
  );

/** @param {Arm[]} arms */
const trialCharts = (arms) =>
  [...new Set(arms.map((arm) => arm.trial))].map((trial) =>
    chart(
      trial,
      [{ name: t("shareWhoCame", { trial }), tone: "delivered" }],
      arms
        .filter((arm) => arm.trial === trial)
        .map((arm) => ({
          name: arm.arm,
          values: [arm.rate ?? 0],
          caption: arm.rate === null ? "–" : undefined,
        })),
      percent,
    ),
  );

/** @param {number} fraction */
const points = (fraction) => `${fraction > 0 ? "+" : ""}${count(Math.round(fraction * 1000) / 10)}`;

/** @type {import("../lib/rows.js").Column<Arm>[]} */
const ARM_COLUMNS = [
  {
    title: t("trial"),
    cell: (arm) => [arm.trial, note(arm.withheld && t("trialWithheld"))],
    plain: (arm) => arm.trial,
  },
  { title: t("arm"), cell: (arm) => arm.arm },
  {
    title: word("figure", "due"),
    cell: (arm) => arm.due !== null && t("dueOfSize", { due: count(arm.due), size: count(arm.size) }),
    plain: (arm) => arm.due ?? "",
  },
  { title: t("rate"), cell: (arm) => arm.rate !== null && percent(arm.rate), plain: (arm) => arm.rate ?? "" },
  {
    title: t("difference"),
    cell: (arm) => arm.difference !== null && points(arm.difference),
    plain: (arm) => arm.difference ?? "",
  },
  {
    title: t("interval"),
    cell: (arm) => arm.difference !== null && `${points(arm.low)} … ${points(arm.high)}`,
    plain: (arm) => (arm.difference === null ? "" : `[${arm.low}, ${arm.high}]`),
  },
  { title: t("conclusion"), cell: (arm) => arm.finding && word("trialFinding", arm.finding) },
];

/**
 * @template Row
 * @param {Place} place
 * @param {{name: string, title: string, caution?: string, rows: () => Promise<Row[]>,
 *   draw: (rows: Row[]) => import("../lib/dom.js").Content, columns: import("../lib/rows.js").Column<Row>[],
 *   key: (row: Row) => string}} report
 */
const section = (place, { name, title, caution, rows, draw, columns, key }) => [
  heading(title),
  note(caution),
  panel(async () => draw(await rows())),
  list(place, {
    name,
    fetch: async (paging) => pageOf(await rows(), paging),
    key,
    columns,
    empty: t("noFigures"),
    exports: true,
    short: true,
  }),
];

/** @param {Place} place */
function scopeChoices(place) {
  const { me, tenant } = place;
  const group = remembered("group", select([["", t("allClinics")], ...me.groups]));
  const [programme, programmes] = programmeChoice(me);
  const since = remembered("since", element("input", { type: "month", placeholder: "2027-03" }));
  const until = remembered("until", element("input", { type: "month", placeholder: "2027-03" }));
  const choices = form(
    place.reload,
    !tenant && field(t("group"), group),
    programmes.map(([label, control]) => field(label, control)),
    field(t("fromMonth"), since),
    field(t("toMonth"), until),
  );
  choices.onchange = place.reload;

  const scope = () => ({ tenant, group: group.value });
  const cut = () => ({ ...scope(), programme: programme.value, since: since.value, until: until.value });
  return { choices, scope, cut };
}

/** @type {(place: Place) => import("../lib/types.js").Page} */
export default function reports(place) {
  const { choices, scope, cut } = scopeChoices(place);
  const months = shared(() => api("attendance", { ...cut(), by: "month" }));
  const trials = shared(() => api("trials", scope()));
  /** @type {() => Promise<Month[]>} */
  const all = async () => (await months()).rows;
  /** @type {() => Promise<Arm[]>} */
  const arms = async () => (await trials()).rows;
  const age = async () => {
    const times = (await Promise.all([months(), trials()])).map((answer) => answer.countedAt);
    return countedNote(times.filter(Boolean).sort()[0]);
  };
  // A month's second currency has a row of its own, with no visits.
  const visits = async () =>
    (await all()).filter(
      (row, index, rows) =>
        row.withheld || rows.findIndex((other) => !other.withheld && other.month === row.month) === index,
    );
  const costs = async () => (await all()).filter((row) => row.currency);
  /** @param {Month} row */
  const key = (row) => `${row.month} ${row.tenantId} ${row.programme} ${row.currency}`;
  return {
    title: word("tab", "reports"),
    still: true,
    parts: [
      choices,
      panel(age),
      ...section(place, {
        name: "attendance",
        title: t("attendance"),
        rows: visits,
        key,
        draw: (rows) => countChart(t("attendance"), rows, ATTENDANCE),
        columns: [MONTH, ...["due", ...Object.keys(ATTENDANCE)].map((name) => figure(name))],
      }),
      ...section(place, {
        name: "returns",
        title: t("returns"),
        caution: t("notAFairComparison"),
        rows: visits,
        key,
        draw: (rows) => countChart(t("returns"), rows, RETURNS),
        columns: [MONTH, ...["cameLate", ...Object.keys(RETURNS), "missed"].map((name) => figure(name))],
      }),
      ...section(place, {
        name: "trials",
        title: t("trials"),
        caution: t("trialsAreWhole"),
        rows: arms,
        key: (arm) => `${arm.trial} ${arm.arm}`,
        draw: trialCharts,
        columns: ARM_COLUMNS,
      }),
      ...section(place, {
        name: "cost",
        title: t("cost"),
        rows: costs,
        key,
        draw: costCharts,
        columns: [
          MONTH,
          figure("cost", money),
          figure("followUpCost", money),
          { title: t("currency"), cell: (row) => row.currency },
        ],
      }),
    ],
  };
}
