import { element } from "./dom.js";

/** @typedef {{name: string, tone: string}} Series */
/** @typedef {{name: string, values: number[], caption?: string}} Bar  with a value for each series */

const MOST_LABELS = 12;

/** @param {number[]} numbers */
export const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

/**
 * Stacked bars. The table beneath is for those who cannot see them.
 * @param {string} title
 * @param {Series[]} series
 * @param {Bar[]} bars
 * @param {(number: number) => string} format
 */
export function chart(title, series, bars, format) {
  const tallest = Math.max(0, ...bars.map((bar) => sum(bar.values)));
  if (tallest === 0) return null;
  const isCrowded = bars.length > MOST_LABELS;
  /** @param {Bar} bar */
  const column = (bar) => {
    const pieces = bar.values.map((value, index) => {
      const piece = element("div", { className: series[index].tone });
      piece.style.height = `${(9 * value) / tallest}rem`;
      return piece;
    });
    const parts = series.map(({ name }, index) => `${name} ${format(bar.values[index])}`);
    return element(
      "div",
      { title: `${bar.name}: ${parts.join(", ")}` },
      pieces,
      !isCrowded && element("span", {}, bar.caption ?? format(sum(bar.values))),
    );
  };
  const labelled = isCrowded ? [bars[0], bars[bars.length >> 1], bars[bars.length - 1]] : bars;
  const totals = series.map((_, index) => format(sum(bars.map((bar) => bar.values[index]))));
  return element(
    "figure",
    { className: isCrowded ? "crowded" : "" },
    element("div", { className: "bars", role: "img", ariaLabel: title }, bars.map(column)),
    element(
      "div",
      { className: "axis" },
      labelled.map((bar) => element("span", {}, bar.name)),
    ),
    element(
      "figcaption",
      {},
      series.map(({ name, tone }, index) =>
        element(
          "span",
          {},
          element("i", { className: tone }),
          series.length > 1 ? `${totals[index]} ${name}` : name,
        ),
      ),
    ),
  );
}
