// The pieces that pages are built from. Text goes in as text nodes, and never as markup.

export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.flat().filter((child) => child !== null && child !== undefined));
  return node;
}

export const link = (href, text) => element("a", { href }, text);
export const note = (text) => (text ? element("small", {}, text) : null);
export const heading = (text) => element("h2", {}, text);
export const count = (number) => number.toLocaleString("en");
export const action = (text, onclick) => element("button", { className: "quiet", onclick }, text);
export const field = (text, control) => element("label", {}, text, control);

export function phone(number) {
  return /^\+\d+$/.test(number) ? link(`tel:${number}`, number) : number;
}

const TONES = {
  good: ["in_sync", "up", "delivered", "sent", "confirmed", "acknowledged"],
  warn: ["behind", "paused", "unknown", "not_sent", "escalated", "asked_to_cancel", "held"],
  bad: ["set_aside", "silent", "mismatched", "down", "failed", "open", "clinic_closed"],
};

export function badge(word) {
  const tone = Object.keys(TONES).find((name) => TONES[name].includes(word)) ?? "";
  return element("span", { className: `badge ${tone}` }, word.replaceAll("_", " "));
}

export function ago(time) {
  if (!time) return "never";
  const minutes = Math.floor((Date.now() - Date.parse(time)) / 60000);
  if (minutes < 1) return "just now";
  if (minutes < 120) return `${minutes} min ago`;
  return minutes < 2880 ? `${Math.floor(minutes / 60)} h ago` : `${Math.floor(minutes / 1440)} days ago`;
}

// `columns` maps each heading to a function from a row to its cell.
export function table(rows, columns, ifEmpty) {
  if (rows.length === 0) return element("p", { className: "empty" }, ifEmpty);
  const headings = Object.keys(columns);
  const cell = (row, name) => {
    const node = element("td", {}, element("div", {}, columns[name](row) ?? "–"));
    node.dataset.heading = name;
    return node;
  };
  return element("table", {},
    element("thead", {}, element("tr", {}, headings.map((name) => element("th", { scope: "col" }, name)))),
    element("tbody", {}, rows.map((row) => element("tr", {}, headings.map((name) => cell(row, name))))));
}

export function form(onsubmit, ...children) {
  return element("form", {
    onsubmit(event) {
      event.preventDefault();
      onsubmit();
    },
  }, children);
}
