// A list on paper, or in a spreadsheet.
import { byId, element } from "./dom.js";

/**
 * A spreadsheet would run what looks like a formula, and drop the plus from a phone number.
 * @param {string | number} value
 */
function csvCell(value) {
  if (typeof value === "number") return String(value);
  return `"${/^\s*[=+\-@0]/.test(value) ? "'" : ""}${value.replaceAll('"', '""')}"`;
}

/** @type {(name: string, lines: (string | number)[][]) => void} */
export function download(name, lines) {
  const text = lines.map((cells) => `${cells.map(csvCell).join(",")}\r\n`).join("");
  // The byte-order mark tells Excel that it is UTF-8.
  const href = URL.createObjectURL(new Blob(["\ufeff", text], { type: "text/csv" }));
  element("a", { href, download: `${name}.csv` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

/** @type {(title: string, lines: (string | number)[][]) => void} */
export function printOut(title, [headings, ...lines]) {
  /** @type {(tag: "th" | "td", cells: (string | number)[]) => HTMLElement} */
  const row = (tag, cells) =>
    element(
      "tr",
      {},
      cells.map((cell) => element(tag, {}, String(cell))),
    );
  byId("printout").replaceChildren(
    element("h1", {}, title),
    element(
      "table",
      {},
      element("thead", {}, row("th", headings)),
      element(
        "tbody",
        {},
        lines.map((cells) => row("td", cells)),
      ),
    ),
  );
  print();
}

// Phones show their preview after print() has returned, so it is cleared only with the page.
addEventListener("hashchange", () => byId("printout").replaceChildren());
