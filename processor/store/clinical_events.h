/* Commits a clinical event with the task that it gives rise to. A repeat changes nothing. */
#pragma once

#include "processor/rules/tenant/tenant.h"
#include "processor/store/store.h"

MUST_USE bool clinical_events_take(Store *store, const Tenant *tenant, const ClinicalEvent *event,
                                   GError **error);

/* What that stored, or NULL if it has been erased. */
ClinicalEvent *clinical_events_open(const Store *store, const Id *row_id, GBytes *sealed);
