/* Erases rows, or their details, as tables.c says of each table. */
#pragma once

#include "processor/rules/appointment/appointment.h"
#include "processor/store/store.h"

#define ERASURE_BATCH 200

/* The numbers and words that were sent for these appointments. */
MUST_USE bool erasure_of_texts(Store *store, const GPtrArray *appointment_ids, GError **error);
/* What a forgotten patient, whose Appointments these are, was sent for visits that others have now.
 */
MUST_USE bool erasure_of_given_away(Store *store, const GPtrArray *appointments, GError **error);
/* The texts of these appointments and the calls about them, once their site has excluded them. */
MUST_USE bool erasure_of_excluded(Store *store, const GPtrArray *appointment_ids, GError **error);
/* What names no appointment, such as a reply, and came from a number that a forgotten patient's
 * Appointments have or were sent to. */
MUST_USE bool erasure_of_phones(Store *store, const char *tenant_id, const GPtrArray *appointments,
                                GError **error);
/* What is filed under a forgotten patient's keys, such as an alert. */
MUST_USE bool erasure_of_person(Store *store, const char *tenant_id, const GPtrArray *person_keys,
                                GError **error);
/* The ids of a batch at this stage that nothing has needed since `before`. */
GPtrArray *erasure_lock_expired(Store *store, RetentionStage stage, Instant before, GError **error);
/* The appointment's row stays for its version, so that a replayed event brings nothing back. */
MUST_USE bool erasure_of_send_records(Store *store, const GPtrArray *ids, GError **error);
/* A batch of each other kind of row that is too old. It sets *more, and never clears it. */
MUST_USE bool erasure_of_old_rows(Store *store, Instant now, bool *more, GError **error);
/* The three steps of removing a tenant. The first and last need STORE_RECONFIGURE(). */
MUST_USE bool erasure_of_tenant_begin(Store *store, const char *tenant_id, GError **error);
MUST_USE bool erasure_of_tenant_batch(Store *store, const char *tenant_id, int64_t *erased,
                                      bool *more, GError **error);
MUST_USE bool erasure_of_tenant_end(Store *store, const char *tenant_id, GError **error);
/* Those of these keyed hashes that are a forgotten patient's. */
GPtrArray *erasure_find_forgotten(Store *store, const GPtrArray *keys, GError **error);
MUST_USE bool erasure_note_forgotten(Store *store, const char *tenant_id, const GPtrArray *keys,
                                     GError **error);
/* Deletes them whole. They must be in no site's tally. */
MUST_USE bool erasure_of_visits(Store *store, const GPtrArray *appointment_ids, GError **error);
