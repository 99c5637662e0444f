/*
 * Numbers that get no messages. A row is for one tenant, or for every tenant that uses a sender.
 * It keeps its number sealed, and outlives the patient's other details.
 */
#pragma once

#include "processor/rules/replies/opt_out.h"
#include "processor/store/access/hidden.h"
#include "processor/store/store.h"

/* Sets each Appointment's `opted_out`, by any spelling of any of its patient's numbers. */
MUST_USE bool opt_outs_mark(Store *store, const GPtrArray *appointments, GError **error);
/* The number's OptOutScopes. */
GArray *opt_outs_lock(Store *store, const char *phone, GError **error);
typedef struct {
    OptOutScope scope;
    int64_t phone_key;
} OptOutRow;

/* The OptOutRows of the numbers that have these keys. */
GArray *opt_outs_of_keys(Store *store, const GPtrArray *phone_keys, GError **error);
/* A row that is there already keeps its date. `alias_key` is of the number from which the STOP
 * came, if that was another, and otherwise 0. */
MUST_USE bool opt_outs_insert(Store *store, const char *phone, OptOutScope scope, int64_t alias_key,
                              GError **error);
/* The other numbers that the same opt-out holds for. The scope is as for opt_outs_delete(). */
GPtrArray *opt_outs_stopped_with(Store *store, const char *phone, OptOutScope scope,
                                 GError **error);
/* A member of the scope that is NULL matches every row. Given any `service_keys`, it is lifted from
 * only those, and stays while it is filed under another. */
MUST_USE bool opt_outs_delete(Store *store, const char *phone, OptOutScope scope,
                              const GPtrArray *service_keys, GError **error);
MUST_USE bool opt_outs_whose_patient(Store *store, const Tenant *tenant, const char *phone,
                                     PatientOf *whose, GError **error);
/* Rows of tenantId, phone, source, sender, shared, since and patientName. A tenant's list has those
 * of the whole centre that touch its patients. `tenant_id` may be NULL, which names nobody. */
MUST_USE bool opt_outs_list(Store *store, const char *tenant_id, const Hidden *hidden,
                            int64_t limit, RowSink sink, GError **error);
/* Rows of phoneNumber, since, tenantId and sender, for numbers that the patient has or had. */
MUST_USE bool opt_outs_list_of_person(Store *store, const char *tenant_id,
                                      const GPtrArray *person_keys, const GPtrArray *phone_keys,
                                      RowSink sink, GError **error);
/* How many rows the whole centre's list has. */
MUST_USE bool opt_outs_count_all(Store *store, int64_t *count, GError **error);
/* Whether a STOP to the sender has come from the number that has this lookup key. */
MUST_USE bool opt_outs_has_stop(Store *store, int64_t phone_key, const char *sender, bool *has_stop,
                                GError **error);
