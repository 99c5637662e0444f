// An action with a preview. The centre does exactly what was shown, or the question comes again.
import { api, Refusal } from "./api.js";
import { ask } from "./dialog.js";
import { element, paragraph } from "./dom.js";
import { t } from "./words.js";

const STALE = 409;

/**
 * @param {string} route
 * @param {string | null} tenant
 * @param {object} body
 * @param {{title: string, yes: string, no?: string, describe: (preview: any) => import("./dom.js").Content}} question
 *   If `describe` gives nothing, nothing is asked.
 * @returns {Promise<any>} the centre's answer, or nothing if the person has backed out
 */
export async function confirmed(route, tenant, body, { title, yes, no, describe }) {
  for (let hasChanged = false; ; hasChanged = true) {
    const preview = await api(route, { tenant }, { ...body, dryRun: true });
    const warning = hasChanged ? paragraph(element("b", {}, t("changedSinceAsked"))) : null;
    const content = describe(preview);
    if (content && !(await ask(title, [warning, content].flat(), yes, no))) return undefined;
    try {
      return await api(route, { tenant }, { ...body, confirmation: preview.confirmation });
    } catch (error) {
      if (!(error instanceof Refusal && error.status === STALE)) throw error;
    }
  }
}
