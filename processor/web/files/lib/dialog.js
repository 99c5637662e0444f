import { button, element, form } from "./dom.js";
import { t } from "./words.js";

/**
 * Asks before something is done. The caller reads any fields from the controls that it gave.
 * @param {string} title
 * @param {import("./dom.js").Content} content
 * @param {string} [yes]  without it there is nothing to agree to
 * @param {string} [decline]  in place of Cancel
 * @returns {Promise<boolean>}
 */
export function ask(title, content, yes, decline) {
  const dialog = element("dialog", { ariaLabel: title });
  const no = button(decline ?? t(yes ? "cancel" : "close"), () => dialog.close());
  dialog.append(
    form(
      () => dialog.close("yes"),
      element("h2", {}, title),
      content,
      element("div", { className: "buttons" }, no, yes && element("button", {}, yes)),
    ),
  );
  // The second click of a double click, or a key that is held down, has read nothing.
  dialog.addEventListener(
    "click",
    (event) => {
      if (event.detail > 1 && event.target instanceof HTMLButtonElement) {
        event.preventDefault();
        event.stopPropagation();
      }
    },
    { capture: true },
  );
  dialog.onkeydown = (event) => !(event.repeat && event.key === "Enter");
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes");
    };
  });
}
