import { count, element } from "./parts.js";

const STATES = ["delivered", "sent", "unknown", "failed"];
const HOUR = 3600000;
export const CHART_HOURS = 48;

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const totalOf = (row) => sum(STATES.map((state) => row[state] ?? 0));
const hourName = (time) =>
  new Date(time).toLocaleString("en-GB", { weekday: "short", hour: "2-digit", minute: "2-digit" });

function bar(time, row, tallest) {
  const title = `${hourName(time)}: ${STATES.map((state) => `${row[state] ?? 0} ${state}`).join(", ")}`;
  return element("div", { title }, STATES.map((state) => {
    const piece = element("div", { className: state });
    piece.style.height = `${(100 * (row[state] ?? 0)) / tallest}%`;
    return piece;
  }));
}

export function chart(rows) {
  const tallest = Math.max(0, ...rows.map(totalOf));
  if (tallest === 0) {
    return element("p", { className: "empty" }, `Nothing was sent in the last ${CHART_HOURS} hours.`);
  }
  const byHour = new Map(rows.map((row) => [Date.parse(row.hour), row]));
  const last = Math.max(Math.floor(Date.now() / HOUR) * HOUR, ...byHour.keys());
  const hours = Array.from({ length: CHART_HOURS }, (_, index) => last - (CHART_HOURS - 1 - index) * HOUR);
  return element("figure", {},
    element("div", { className: "axis" }, `Busiest hour: ${count(tallest)}`),
    element("div", { className: "bars", role: "img", ariaLabel: "Messages in each hour" },
      hours.map((time) => bar(time, byHour.get(time) ?? {}, tallest))),
    element("div", { className: "axis" },
      [hours[0], hours[CHART_HOURS / 2], last].map((time) => element("span", {}, hourName(time)))),
    element("figcaption", {}, STATES.map((state) => element("span", {},
      element("i", { className: state }), `${count(sum(rows.map((row) => row[state])))} ${state}`))));
}
