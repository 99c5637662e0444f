/* Patients' notes, each sealed in a row of its own. */
#pragma once

#include "processor/rules/appointment/appointment.h"
#include "processor/store/store.h"

/* Fills each Appointment's `notes`. They may not be saved yet. */
MUST_USE bool notes_attach(Store *store, const GPtrArray *appointments, GError **error);
/* The Notes that are filed under any of these keys, oldest first. */
GPtrArray *notes_of_person(Store *store, const GPtrArray *person_keys, GError **error);

/* Adds the keys of whoever has this identifier or uuid, even if only their notes are left. */
MUST_USE bool notes_add_keys_of_named(Store *store, const char *tenant_id, const char *named,
                                      GPtrArray *keys, GError **error);

/* Gives a new note the keys of the visit's patient. */
void notes_file_under(const Store *store, Note *note, const Appointment *visit);
MUST_USE bool notes_write(Store *store, const char *tenant_id, const Note *note, GError **error);
/* These two are journalled. */
MUST_USE bool notes_save(Store *store, const char *tenant_id, const Note *note, GError **error);
MUST_USE bool notes_delete(Store *store, const Note *note, GError **error);
