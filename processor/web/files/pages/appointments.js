import { api } from "../lib/api.js";
import { comingDays } from "../lib/days.js";
import { list } from "../lib/list.js";
import { VISIT_COLUMNS, visitActions, visitKey } from "../lib/patients.js";
import { t } from "../lib/words.js";

/** @type {(place: import("../lib/types.js").Place) => import("../lib/types.js").Page} */
export default function appointments(place) {
  const { choices, query } = comingDays(place.me);
  return {
    title: t("appointments"),
    parts: [
      list(place, {
        name: "appointments",
        fetch: (paging) => api("appointments", { tenant: place.tenant, ...query(), ...paging }),
        choices,
        key: visitKey,
        columns: VISIT_COLUMNS,
        actions: visitActions,
        empty: t("noAppointments"),
        exports: true,
      }),
    ],
  };
}
