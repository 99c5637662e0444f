/* A clinical event has come. */
#pragma once

#include "processor/rules/tenant/tenant.h"
#include "processor/store/store.h"

/* Commits it with the task that it gives rise to. A repeat changes nothing. */
MUST_USE bool take_clinical_event(Store *store, const Tenant *tenant, const ClinicalEvent *event,
                                  GError **error);
