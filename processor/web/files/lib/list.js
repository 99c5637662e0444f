// A list that pages and filters, and can be printed or downloaded whole.
import { button, element, field, form, heading } from "./dom.js";
import { download, printOut } from "./export.js";
import { kept, remembered } from "./memory.js";
import { attempt } from "./notices.js";
import { Table } from "./rows.js";
import { refill } from "./steady.js";
import { count, deviceTime, t } from "./words.js";

const PAGE_SIZE = 50;
const LARGEST_PAGE = 2000;
const TYPING_PAUSE_MS = 300;

/** @typedef {{offset: number, limit: number, filter: string}} Paging */

/**
 * @template Row
 * @typedef {object} Listing
 * @property {string} name  for its file, and for remembering its filters
 * @property {string} [title]  unless the page's own says it
 * @property {(paging: Paging) => Promise<import("./types.js").Rows<Row>>} fetch
 * @property {string | (() => string)} empty
 * @property {[label: string, control: HTMLElement][]} [choices]
 * @property {boolean} [exports]
 * @property {boolean} [short]  it has a filter only once it needs one
 */

/**
 * For rows that the page has put together itself.
 * @template Row
 * @param {Row[]} all
 * @param {Paging} paging
 * @returns {import("./types.js").Rows<Row>}
 */
export function pageOf(all, { offset, limit, filter }) {
  const rows = all.filter((row) =>
    Object.values(row ?? {})
      .join(" ")
      .toLowerCase()
      .includes(filter.toLowerCase()),
  );
  return { rows: rows.slice(offset, offset + limit), total: rows.length };
}

/**
 * @template Row
 * @param {import("./rows.js").Column<Row>} column
 * @param {Row} row
 */
function plainCell(column, row) {
  if (column.plain) return column.plain(row);
  const parts = [...element("div", {}, column.cell(row)).childNodes].map((node) => node.textContent?.trim());
  return parts.filter(Boolean).join("; ");
}

/** @param {HTMLElement} control */
function chosenIn(control) {
  if (control instanceof HTMLSelectElement) return control.value && control.selectedOptions[0].text;
  return control instanceof HTMLInputElement ? control.value.trim() : "";
}

/**
 * @template Row
 * @param {import("./types.js").Place} place
 * @param {Listing<Row> & import("./rows.js").Shape<Row>} listing
 * @param {HTMLInputElement} filter
 */
function exportButtons({ me }, listing, filter) {
  /** @type {(doing: string, put: (lines: (string | number)[][]) => void) => HTMLElement} */
  const exporter = (doing, put) =>
    button(doing, () =>
      attempt(doing, async () => {
        /** @type {Row[]} */
        const rows = [];
        for (let more = true; more;) {
          const page = await listing.fetch({
            offset: rows.length,
            limit: LARGEST_PAGE,
            filter: filter.value.trim(),
          });
          if (page.truncated) throw t("tooMany");
          rows.push(...page.rows);
          more = page.rows.length > 0 && rows.length < page.total;
        }
        const { columns } = listing;
        put([
          columns.map((column) => column.title),
          ...rows.map((row) => columns.map((column) => plainCell(column, row))),
        ]);
      }),
    );
  const title = () => [
    listing.title ?? document.title,
    me.tenantName,
    ...[...(listing.choices ?? []), /** @type {const} */ ([t("filter"), filter])].map(
      ([label, control]) => chosenIn(control) && `${label}: ${chosenIn(control)}`,
    ),
    `${me.today} ${deviceTime(Date.now())}`,
  ];
  return [
    exporter(t("print"), (lines) => printOut(title().filter(Boolean).join(" · "), lines)),
    exporter(t("download"), (lines) =>
      download(`${listing.name}-${me.tenantId ?? "all"}-${me.today}`, lines),
    ),
  ];
}

/**
 * @template Row
 * @param {import("./types.js").Place} place
 * @param {Listing<Row> & import("./rows.js").Shape<Row>} listing
 * @returns {import("./types.js").Part}
 */
export function list(place, listing) {
  const offset = kept(`${listing.name} offset`);
  /** @param {number} to */
  const turn = (to) => {
    offset.value = String(to);
    place.reload();
  };
  const filter = remembered(`${listing.name} filter`, element("input", { type: "search", maxLength: 60 }));
  let pause = 0;
  filter.oninput = () => {
    clearTimeout(pause);
    pause = setTimeout(() => turn(0), TYPING_PAUSE_MS);
  };
  const choices = (listing.choices ?? []).map(([label, control]) => {
    control.addEventListener("change", () => turn(0));
    return field(label, control);
  });
  const filterField = field(t("filter"), filter);
  const table = new Table(listing, listing.title ?? listing.name);
  const foot = element("div", { className: "foot" }, t("loading"));
  filterField.hidden = Boolean(listing.short);

  /** @type {(page: import("./types.js").Rows<Row>, from: number) => HTMLElement} */
  function footFor({ rows, total, truncated }, from) {
    const empty = typeof listing.empty === "string" ? listing.empty : listing.empty();
    const range = { first: count(from + 1), last: count(from + rows.length), total: count(total) };
    return element(
      "div",
      {},
      truncated && element("p", { className: "warning" }, t("tooMany")),
      total === 0 && element("p", { className: "empty" }, filter.value.trim() ? t("nothingMatches") : empty),
      rows.length > 0 && element("span", {}, t("range", range)),
      from > 0 && button(t("previous"), () => turn(Math.max(Number(offset.value) - PAGE_SIZE, 0))),
      from + rows.length < total && button(t("next"), () => turn(Number(offset.value) + PAGE_SIZE)),
    );
  }

  return {
    node: element(
      "section",
      { id: listing.name },
      listing.title && heading(listing.title),
      form(() => turn(0), choices, filterField, listing.exports && exportButtons(place, listing, filter)),
      table.node,
      foot,
    ),
    async load() {
      const from = Number(offset.value);
      const page = await listing.fetch({ offset: from, limit: PAGE_SIZE, filter: filter.value.trim() });
      return (afresh) => {
        if (afresh && from > 0 && page.rows.length === 0) turn(0);
        if (afresh && (page.total > 10 || filter.value)) filterField.hidden = false;
        table.show(page.rows, afresh);
        refill(foot, footFor(page, from));
      };
    },
  };
}

/**
 * A part that is not a list.
 * @param {() => Promise<import("./dom.js").Content>} load
 * @returns {import("./types.js").Part}
 */
export function panel(load) {
  const node = element("div");
  return {
    node,
    async load() {
      const content = await load();
      return () => refill(node, element("div", {}, content));
    },
  };
}

/**
 * For the parts of a page that need the same answer: they share a request that is under way.
 * @template Answer
 * @param {() => Promise<Answer>} fetch
 * @returns {() => Promise<Answer>}
 */
export function shared(fetch) {
  /** @type {Promise<Answer> | null} */
  let asked = null;
  return () => {
    asked ??= fetch();
    queueMicrotask(() => {
      asked = null;
    });
    return asked;
  };
}
