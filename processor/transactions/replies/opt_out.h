/* A number opts out, or in again. Each of these plans the number's appointments again. */
#pragma once

#include "processor/queues/journal_entry.h"
#include "processor/store/access/hidden.h"

/* A patient's own STOP or START, to a sender. */
typedef struct {
    const char *phone;
    const char *sender;
    int64_t alias_key; /* of the number that it came from, if that was another */
    WordTime word;
} Consent;

MUST_USE bool opt_out_by_patient(Store *store, const Consent *stop, GError **error);
/* A provider has refused this attempt because its number has opted out. */
MUST_USE bool opt_out_by_provider(Store *store, const char *provider, const Id *message_id,
                                  int64_t number, int64_t alias_key, GError **error);
/* `tenant_id` is NULL for every tenant, which is the operator's alone. If the number is also that
 * of a patient who is hidden from whoever adds it, that patient's own staff are told. */
MUST_USE bool opt_out_by_staff(Store *store, const char *phone, const char *tenant_id,
                               const Hidden *hidden, GError **error);
/* It lifts only what was said to that sender. */
MUST_USE bool opt_in_by_patient(Store *store, const Consent *start, GError **error);
/* It lifts only what they are shown. ERROR_DENIED if a tenant tries to lift one that others share.
 */
MUST_USE bool opt_in_by_staff(Store *store, const char *phone, const char *tenant_id,
                              const Hidden *hidden, GError **error);
/* One of these again, in a database from before it was done. */
MUST_USE bool opt_out_as_journalled(Store *store, const JournalEntry *entry, GError **error);
