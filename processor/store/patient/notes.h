/* Patients' notes, each sealed in a row of its own. */
#pragma once

#include "processor/rules/appointment/appointment.h"
#include "processor/store/store.h"

/* Fills each Appointment's `notes`. They may not be saved yet. */
MUST_USE bool notes_attach(Store *store, const GPtrArray *appointments, GError **error);
/* The Notes that are filed under any of these keys, oldest first. */
GPtrArray *notes_of_person(Store *store, const GPtrArray *person_keys, GError **error);

/* The key under which a note about the visit's patient is filed. */
int64_t notes_person_key(const Store *store, const Appointment *visit);
MUST_USE bool notes_write(Store *store, const char *tenant_id, const Note *note, GError **error);
/* These two are journalled. */
MUST_USE bool notes_save(Store *store, const char *tenant_id, const Note *note, GError **error);
MUST_USE bool notes_delete(Store *store, const Note *note, GError **error);
