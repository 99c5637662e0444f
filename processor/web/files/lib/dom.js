// The pieces that pages are built from. Text goes in as text nodes, and never as markup.

/** @typedef {Node | string | null | undefined | false} Leaf */
/** @typedef {Leaf | Leaf[]} Content */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {NoInfer<Partial<HTMLElementTagNameMap[Tag]>>} properties
 * @param {...Content} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.flat().flatMap((child) => (child ? [child] : [])));
  return node;
}

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** @type {(href: string, text: Content) => HTMLElement} */
export const link = (href, text) => element("a", { href }, text);
/** @param {Content} text */
export const note = (text) => (text ? element("small", {}, text) : null);
/** @param {...Content} text */
export const paragraph = (...text) => element("p", {}, ...text);
/** @param {string} text */
export const heading = (text) => element("h2", {}, text);
/** @type {(text: string, control: HTMLElement) => HTMLElement} */
export const field = (text, control) => element("label", {}, text, control);
/** @type {(text: string, box: HTMLInputElement) => HTMLElement} */
export const tick = (text, box) => element("label", { className: "tick" }, box, text);
/** @type {(text: string, onclick: (event: MouseEvent) => void) => HTMLButtonElement} */
export const button = (text, onclick) =>
  element("button", { type: "button", className: "quiet", onclick }, text);
/** @type {(text: string, tone?: string) => HTMLElement} */
export const badge = (text, tone = "") => element("span", { className: `badge ${tone}` }, text);

/** @param {string | null} number */
export const phone = (number) => (number && /^\+\d+$/.test(number) ? link(`tel:${number}`, number) : number);

/** @param {(string | string[])[]} choices  each a value, or a value and its text */
export const select = (choices) =>
  element(
    "select",
    {},
    choices.map((choice) => {
      const [value, text = value] = [choice].flat();
      return element("option", { value }, text);
    }),
  );

/** @type {(submit: () => void, ...children: Content[]) => HTMLFormElement} */
export const form = (submit, ...children) =>
  element(
    "form",
    {
      onsubmit(event) {
        event.preventDefault();
        submit();
      },
    },
    ...children,
  );

/** @type {(tenant: string, page?: string, subject?: string) => string} */
export const clinicAddress = (tenant, page = "appointments", subject = "") =>
  `#/clinic/${tenant}/${page}${subject && `/${encodeURIComponent(subject)}`}`;

/**
 * For words that go to patients, with the centre's limit on them.
 * @param {{rows: number, required?: boolean}} shape
 */
export const textToSend = (shape) => element("textarea", { maxLength: 600, ...shape });
