/* The keyed hashes by which patients are looked up. Each is 0 for a detail that is missing. */
#pragma once

#include "processor/rules/appointment/appointment.h"
#include "processor/store/store.h"

int64_t lookup_key_of_patient(const Store *store, const char *tenant_id, const char *patient_uuid);
int64_t lookup_key_of_identifier(const Store *store, const char *tenant_id, const char *identifier);
/* Of just this spelling: for saving. */
int64_t lookup_key_of_phone(const Store *store, const char *e164);
/* Of every spelling that the number has had, as texts: for finding. Never empty. */
GPtrArray *lookup_keys_of_phone(const Store *store, const char *e164);
/* The same for each of at least one. */
GPtrArray *lookup_keys_of_phones(const Store *store, const GPtrArray *numbers);
/* The same for each of a patient's numbers. */
GPtrArray *lookup_keys_of_contact(const Store *store, const Contact *contact);

/* For a query of appointments by a number and a tenant, whose own rows may be far more. */
#define BY_EITHER_PHONE " FORCE INDEX (by_phone_and_patient, by_second_phone) "

/* Of what privacy_filing() gives. */
int64_t lookup_key_of_programme(const Store *store, const char *tenant_id, const char *filing);

/* Adds it as text, unless it is 0. */
void lookup_keys_add(GPtrArray *keys, int64_t key);
/* Adds the key of each record that was merged into a patient's. There may be none: NULL. */
void lookup_keys_add_merged(GPtrArray *keys, const Store *store, const char *tenant_id,
                            const GPtrArray *merged_uuids);
/* Adds each key by which the appointment's patient is known: the surest first, and those of the
 * records that were merged into theirs last. */
void lookup_keys_add_person(GPtrArray *keys, const Store *store, const Appointment *appointment);
