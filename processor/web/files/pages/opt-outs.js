import { api } from "../lib/api.js";
import { withClinic } from "../lib/centre.js";
import { ask } from "../lib/dialog.js";
import { element, field, form, note, paragraph } from "../lib/dom.js";
import { list } from "../lib/list.js";
import { attempt } from "../lib/notices.js";
import { nameOf } from "../lib/patients.js";
import { ago, t, word } from "../lib/words.js";

/**
 * @typedef {{tenantId: string | null, phone: string, source: string, sender: string | null,
 *   shared: boolean, since: string, patientName: string | null}} OptOut
 * @typedef {{phone: string, patients: {patientName: string | null, patientIdentifier: string | null}[]}} Holders
 */

/** @type {(tenant: string | null, typed: string) => Promise<boolean>} */
const stop = (tenant, typed) =>
  attempt(t("stopping", { phone: typed }), async () => {
    /** @type {Holders} */
    const { phone, patients } = await api("opt-outs/check", { tenant }, { phone: typed });
    const names = patients.map(nameOf).join(", ");
    const content = paragraph(names ? t("numberOf", { names }) : t("numberOfNobody"));
    if (!(await ask(t("stopping", { phone }), content, t("stopMessages")))) return undefined;
    await api("opt-outs", { tenant }, { phone });
    return { text: t("stopped", { who: names ? `${names} (${phone})` : phone }) };
  });

/** @type {(tenant: string | null, row: OptOut) => Promise<void>} */
async function lift(tenant, { phone, patientName, tenantId }) {
  const who = { who: patientName ? `${patientName} (${phone})` : phone };
  const content = [
    paragraph(t("askLift", who)),
    !tenant && paragraph(t("liftsEverywhere", { clinic: tenantId ?? "–" })),
  ];
  if (!(await ask(t("lift"), content, t("lift")))) return;
  await attempt(`${t("lift")} ${who.who}`, async () => {
    await api("opt-outs/lift", { tenant }, { phone });
    return { text: t("lifted", who) };
  });
}

/** @type {(place: import("../lib/types.js").Place) => import("../lib/types.js").Page} */
export default function optOuts(place) {
  const { tenant } = place;
  const number = element("input", { type: "tel", required: true, autocomplete: "off" });
  const add = async () => {
    if (await stop(tenant, number.value)) number.value = "";
  };
  /** @type {import("../lib/rows.js").Column<OptOut>[]} */
  const columns = [
    { title: t("phone"), cell: (row) => [row.phone, note(row.patientName)] },
    {
      title: t("askedBy"),
      cell: (row) => [
        word("askedBy", row.source === "staff" && !row.tenantId ? "operator" : row.source),
        note(tenant && row.shared && t("sharedOptOut")),
      ],
    },
    { title: t("since"), cell: (row) => ago(row.since) },
  ];
  return {
    title: t("optOutsTitle"),
    parts: [
      form(add, field(t("phoneNumber"), number), element("button", {}, t("stopMessages"))),
      list(place, {
        name: "opt-outs",
        fetch: (paging) => api("opt-outs", { tenant, ...paging }),
        key: (row) => `${row.phone} ${row.tenantId} ${row.sender}`,
        columns: withClinic(tenant, columns),
        actions: (row) => [!(tenant && row.shared) && [t("lift"), (now) => lift(tenant, now)]],
        empty: t("noOptOuts"),
      }),
    ],
  };
}
