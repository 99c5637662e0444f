/* The keyed hashes by which patients are looked up. Each is 0 for a detail that is missing. */
#pragma once

#include "processor/store/store.h"

int64_t lookup_key_of_patient(const Store *store, const char *tenant_id, const char *patient_uuid);
int64_t lookup_key_of_identifier(const Store *store, const char *tenant_id, const char *identifier);
/* Of just this spelling: for saving. */
int64_t lookup_key_of_phone(const Store *store, const char *e164);
/* Of every spelling that the number has had, as texts: for finding. Never empty. */
GPtrArray *lookup_keys_of_phone(const Store *store, const char *e164);

/* Of what privacy_filing() gives. */
int64_t lookup_key_of_programme(const Store *store, const char *tenant_id, const char *filing);
