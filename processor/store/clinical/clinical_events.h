/* The rows of clinical events: alerts and discharges, sealed, and pending orders. */
#pragma once

#include "processor/rules/tenant/tenant.h"
#include "processor/store/store.h"

/* As the alert or the discharge that the task names. A repeat changes nothing. */
MUST_USE bool clinical_events_add(Store *store, const Tenant *tenant, const ClinicalEvent *event,
                                  const ClinicalTask *task, bool *is_new, GError **error);
MUST_USE bool clinical_events_note_order(Store *store, const Tenant *tenant,
                                         const ClinicalEvent *event, GError **error);
/* NULL if it has been erased. */
ClinicalEvent *clinical_events_open(const Store *store, const Id *row_id, GBytes *sealed);
/* The ClinicalEvents of the patient's alerts and discharges that are not erased, oldest first. */
GPtrArray *clinical_events_of_person(Store *store, const GPtrArray *person_keys, GError **error);
