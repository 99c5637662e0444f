// A table whose rows keep their places. One that goes stays, greyed, and a new one comes last.
import { element } from "./dom.js";
import { actionButton } from "./notices.js";
import { refill } from "./steady.js";
import { t } from "./words.js";

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} title
 * @property {(row: Row) => import("./dom.js").Content} cell
 * @property {number} [width]  beside the others, which have 1
 * @property {(row: Row) => string | number} [plain]  for a file, if not the cell's own text
 */

/**
 * @template Row
 * @typedef {[text: string, run: (row: Row) => unknown] | false} Action
 */

/**
 * @template Row
 * @typedef {object} Shape
 * @property {(row: Row) => string} key
 * @property {Column<Row>[]} columns
 * @property {(row: Row) => Action<Row>[]} [actions]
 */

/** @template Row */
class Line {
  /**
   * @param {Shape<Row>} shape
   * @param {Row} row
   */
  constructor(shape, row) {
    this.shape = shape;
    this.row = row;
    this.isGone = false;
    this.cells = shape.columns.map(() => element("div"));
    this.buttons = element("div", { className: "actions" });
    this.mark = element("span", { className: "mark" });
    this.node = element(
      "tr",
      { tabIndex: -1 },
      this.cells.map((cell, index) => {
        const node = element("td", {}, index === 0 && this.mark, cell);
        node.dataset.heading = shape.columns[index].title;
        return node;
      }),
      shape.actions && element("td", {}, this.buttons),
    );
  }

  /** @param {Row} row */
  show(row) {
    this.row = row;
    this.shape.columns.forEach((column, index) => {
      refill(this.cells[index], element("div", {}, column.cell(row) || "–"));
    });
    const actions = (this.shape.actions?.(row) ?? []).flatMap((action) => (action ? [action] : []));
    refill(
      this.buttons,
      element(
        "div",
        {},
        actions.map(([text, run]) => actionButton(text, () => this.isGone || run(this.row))),
      ),
    );
  }

  /** @param {"" | "new" | "gone"} state */
  markAs(state) {
    this.isGone = state === "gone";
    this.node.className = state;
    this.mark.textContent = state && t(this.isGone ? "rowGone" : "rowNew");
    // Not `disabled`, which would drop the focus.
    for (const button of this.buttons.children) button.ariaDisabled = this.isGone ? "true" : null;
  }
}

/** @template Row */
export class Table {
  /**
   * @param {Shape<Row>} shape
   * @param {string} name
   */
  constructor(shape, name) {
    const columns = [...shape.columns, ...(shape.actions ? [{ title: t("actions"), width: 1 }] : [])];
    const whole = columns.reduce((sum, column) => sum + (column.width ?? 1), 0);
    this.shape = shape;
    /** @type {Map<string, Line<Row>>} */
    this.lines = new Map();
    this.body = element("tbody");
    this.node = element(
      "table",
      { hidden: true, ariaLabel: name },
      element(
        "thead",
        {},
        element(
          "tr",
          {},
          columns.map((column) => {
            const cell = element("th", { scope: "col" }, column.title);
            cell.style.width = `${(100 * (column.width ?? 1)) / whole}%`;
            return cell;
          }),
        ),
      ),
      this.body,
    );
  }

  /**
   * @param {Row[]} rows
   * @param {boolean} afresh
   */
  show(rows, afresh) {
    if (afresh) {
      this.lines.clear();
      this.body.replaceChildren();
    }
    const heights = [...this.lines.values()].map((line) => line.node.getBoundingClientRect().height);
    [...this.lines.values()].forEach((line, index) =>
      line.node.style.setProperty("--height", `${heights[index]}px`),
    );
    const present = new Set(rows.map(this.shape.key));
    for (const [key, line] of this.lines) {
      if (line.isGone === present.has(key)) line.markAs(present.has(key) ? "" : "gone");
    }
    for (const row of rows) this.lineFor(row, afresh).show(row);
    this.node.hidden = this.lines.size === 0;
  }

  /**
   * @param {Row} row
   * @param {boolean} afresh
   */
  lineFor(row, afresh) {
    const known = this.lines.get(this.shape.key(row));
    if (known) return known;
    const line = new Line(this.shape, row);
    line.markAs(afresh ? "" : "new");
    this.lines.set(this.shape.key(row), line);
    this.body.append(line.node);
    return line;
  }
}
