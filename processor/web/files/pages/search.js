import { api } from "../lib/api.js";
import { element, field, form } from "../lib/dom.js";
import { list } from "../lib/list.js";
import { kept } from "../lib/memory.js";
import { VISIT_COLUMNS, visitActions, visitKey } from "../lib/patients.js";
import { t } from "../lib/words.js";

/** @type {(place: import("../lib/types.js").Place) => import("../lib/types.js").Page} */
export default function search(place) {
  const sought = kept("sought");
  const text = element("input", { type: "search", required: true, autocomplete: "off", value: sought.value });
  const submit = () => {
    sought.value = text.value.trim();
    place.reload();
  };
  return {
    title: t("findPatient"),
    still: true,
    parts: [
      form(submit, field(t("searchBy"), text), element("button", {}, t("search"))),
      list(place, {
        name: "found",
        fetch: async (paging) =>
          sought.value
            ? api("search", { tenant: place.tenant, ...paging }, { text: sought.value })
            : { rows: [], total: 0 },
        key: visitKey,
        columns: VISIT_COLUMNS,
        actions: visitActions,
        empty: () => t(sought.value ? "nothingFound" : "searchesAreRecorded"),
        short: true,
      }),
    ],
  };
}
