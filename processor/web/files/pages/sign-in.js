// Signing in, by an invitation's link or by a token.
import { api } from "../lib/api.js";
import { element, field, form, paragraph } from "../lib/dom.js";
import { explain } from "../lib/notices.js";
import { t } from "../lib/words.js";

/**
 * @param {() => void} open
 * @param {string} problem
 */
export function signInForm(open, problem) {
  const token = element("input", { type: "password", required: true, autocomplete: "current-password" });
  const signIn = () => {
    sessionStorage.setItem("token", token.value.trim());
    open();
  };
  return element(
    "div",
    {},
    problem && element("p", { className: "warning", role: "alert" }, problem),
    paragraph(t("askForLink")),
    form(signIn, field(t("token"), token), element("button", {}, t("signIn"))),
  );
}

/**
 * It waits for a press, since chat programs open links to show a preview, and would use it up.
 * @param {string} invitation
 * @param {() => void} open
 */
export function invitationForm(invitation, open) {
  const problem = element("p", { className: "warning", role: "alert", hidden: true });
  const press = element("button", {}, t("signInHere"));
  async function accept() {
    press.disabled = true;
    try {
      await api("sign-in", {}, { invitation });
      sessionStorage.clear();
      history.replaceState(null, "", "#/");
      open();
    } catch (error) {
      Object.assign(problem, { textContent: explain(error), hidden: false });
      press.disabled = false;
    }
  }
  return element("div", {}, problem, paragraph(t("linkWorksOnce")), form(accept, press));
}
