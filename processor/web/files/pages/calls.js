import { api } from "../lib/api.js";
import { comingDays } from "../lib/days.js";
import { list } from "../lib/list.js";
import { correctionAction, PATIENT, recordCall, VISIT_COLUMNS, visitKey } from "../lib/patients.js";
import { t } from "../lib/words.js";

/** @type {(place: import("../lib/types.js").Place) => import("../lib/types.js").Page} */
export default function calls(place) {
  const { choices, query } = comingDays(place.me);
  return {
    title: t("patientsToCall"),
    parts: [
      list(place, {
        name: "calls",
        fetch: (paging) => api("calls", { tenant: place.tenant, ...query(), ...paging }),
        choices,
        key: visitKey,
        columns: [...VISIT_COLUMNS, PATIENT.lastCall],
        actions: (row) => [
          [t("recordCall"), (now) => recordCall(now, place.me.today)],
          correctionAction(row),
        ],
        empty: t("nobodyToCall"),
        exports: true,
      }),
    ],
  };
}
