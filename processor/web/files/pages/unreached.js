// Messages that failed, may not have gone, or ran out of time.
import { api, centreTime } from "../lib/api.js";
import { MESSAGE_COLUMNS, resend, withClinic } from "../lib/centre.js";
import { ask } from "../lib/dialog.js";
import { button, paragraph, select } from "../lib/dom.js";
import { list } from "../lib/list.js";
import { remembered } from "../lib/memory.js";
import { t, wordChoices } from "../lib/words.js";

/** @typedef {import("../lib/types.js").Message} Message */

/** @param {Message} row */
const mayResend = (row) => row.state !== "skipped" && Date.parse(row.expiresAt ?? "") > centreTime();

/** @type {(place: import("../lib/types.js").Place) => import("../lib/types.js").Page} */
export default function unreached(place) {
  const states = wordChoices("state", ["failed", "unknown", "skipped"]);
  const state = remembered("state", select([["", t("all")], ...states]));
  const days = remembered("days", select(["7", "1", "30", "90"]));
  const isOperator = place.me.access === "operator";
  /** @type {Message[]} */
  let shown = [];
  const resendFailed = () => {
    const failed = shown.filter((row) => row.state === "failed" && mayResend(row));
    return failed.length > 0 ? resend(failed) : ask(t("resendPage"), paragraph(t("noneToResend")));
  };
  return {
    title: t("unreachedTitle"),
    parts: [
      list(place, {
        name: "unreached",
        async fetch(paging) {
          const page = await api("unreached", {
            tenant: place.tenant,
            state: state.value,
            days: days.value,
            ...paging,
          });
          shown = page.rows;
          return page;
        },
        choices: [
          [t("status"), state],
          [t("days"), days],
        ],
        key: (row) => row.id,
        columns: withClinic(place.tenant, MESSAGE_COLUMNS),
        actions: isOperator ? (row) => [mayResend(row) && [t("resend"), (now) => resend([now])]] : undefined,
        empty: t("noneUnreached"),
      }),
      isOperator ? paragraph(button(t("resendPage"), resendFailed)) : null,
    ],
  };
}
