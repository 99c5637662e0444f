/*
 * Appointments with their messages, loaded under lock, changed by the rules, and saved together.
 * Whoever holds an appointment's row holds its messages, so no two writers decide about one
 * patient.
 */
#pragma once

#include "processor/rules/plan/plan.h"
#include "processor/store/store.h"

typedef struct Records Records;

/* Within a transaction. Ids that are not stored are passed over. */
Records *records_lock(Store *store, const GPtrArray *ids, GError **error);
Records *records_lock_one(Store *store, const Id *id, GError **error);
/* The same without locks, for looking only. */
Records *records_read(Store *store, const GPtrArray *ids, GError **error);
void records_free(Records *records);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Records, records_free)

const GPtrArray *records_all(const Records *records);
Record *records_find(const Records *records, const Id *id);
Record *records_add(Records *records, const Tenant *tenant, const char *uuid);
/* Sets `inherited` and `opted_out`. Loading does this; repeat it once events have been applied. */
MUST_USE bool records_relate(Records *records, GError **error);
/* Writes what has changed, and logs each message's change of state. */
MUST_USE bool records_save(Records *records, GError **error);

/* The keyed hashes by which patients are looked up. */
int64_t records_patient_key(const Store *store, const char *tenant_id, const char *patient_uuid);
int64_t records_identifier_key(const Store *store, const char *tenant_id, const char *identifier);
int64_t records_phone_key(const Store *store, const char *e164);
