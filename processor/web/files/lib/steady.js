// Keeps what is under a finger, the pointer or the focus where it is while the page updates.
import { byId } from "./dom.js";

/** Longer than it takes to finish a tap that had already begun. */
const SETTLING_MS = 600;

/** @type {WeakMap<Element, number>} */
const settlesAt = new WeakMap();
const controls = () => [...byId("content").querySelectorAll("a, button")];

/** @param {Element} control */
function placeOf(control) {
  const box = control.getBoundingClientRect();
  return `${Math.round(box.left / 4)} ${Math.round(box.top / 4)}`;
}

/** The row that somebody is at, if any. */
export const rowInUse = () =>
  byId("content").querySelector("tbody tr:focus-within") ?? byId("content").querySelector("tbody tr:hover");

/** @param {() => void} change */
export function steadily(change) {
  const anchor = rowInUse();
  const top = anchor?.getBoundingClientRect().top ?? 0;
  const before = new Map(controls().map((control) => [control, placeOf(control)]));
  const taken = new Set(before.values());
  change();
  if (anchor?.isConnected) scrollBy(0, anchor.getBoundingClientRect().top - top);
  for (const control of controls()) {
    const place = placeOf(control);
    const hasMoved = before.has(control) ? before.get(control) !== place : taken.has(place);
    if (hasMoved) settlesAt.set(control, performance.now() + SETTLING_MS);
  }
}

// Whatever has had to move takes no click until it has been seen. Keys follow the focus instead.
addEventListener(
  "click",
  (event) => {
    const control = event.target instanceof Element ? event.target.closest("a, button") : null;
    if (control && event.detail > 0 && performance.now() < (settlesAt.get(control) ?? 0)) {
      event.preventDefault();
      event.stopPropagation();
    }
  },
  { capture: true },
);

/**
 * Gives a node new children, unless they are the same, and leaves the focus on the same control.
 * @param {HTMLElement} node
 * @param {HTMLElement} fresh
 */
export function refill(node, fresh) {
  if (node.innerHTML === fresh.innerHTML) return;
  const focused = node.contains(document.activeElement) ? document.activeElement : null;
  /** @param {Element} control */
  const nameOf = (control) => control.getAttribute("href") ?? control.textContent;
  node.replaceChildren(...fresh.childNodes);
  if (!focused) return;
  const same = [...node.querySelectorAll("a, button")].find((control) => nameOf(control) === nameOf(focused));
  const next = same ?? node.closest("tr") ?? byId("title");
  if (next instanceof HTMLElement) next.focus({ preventScroll: true });
}
