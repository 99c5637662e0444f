/* A number opts out, or in again. Each of these plans the number's appointments again. */
#pragma once

#include "processor/store/store.h"

/* The patient's own STOP, to a sender. */
MUST_USE bool opt_out_by_patient(Store *store, const char *phone, const char *sender,
                                 int64_t alias_key, GError **error);
/* A provider has refused this attempt because its number has opted out. */
MUST_USE bool opt_out_by_provider(Store *store, const char *provider, const Id *message_id,
                                  int64_t number, int64_t alias_key, GError **error);
/* `tenant_id` is NULL for every tenant, which is the operator's alone. */
MUST_USE bool opt_out_by_staff(Store *store, const char *phone, const char *tenant_id,
                               GError **error);
/* The patient's own START, which lifts only what was said to that sender. */
MUST_USE bool opt_in_by_patient(Store *store, const char *phone, const char *sender,
                                GError **error);
/* ERROR_DENIED if a tenant tries to lift one that others share. */
MUST_USE bool opt_in_by_staff(Store *store, const char *phone, const char *tenant_id,
                              GError **error);
