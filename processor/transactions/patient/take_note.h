/* A member of staff records something about a patient, or takes it back. */
#pragma once

#include "processor/store/appointment/appointments.h"

/* A note about the visit's patient, in the name of the store's actor. It is not saved yet. */
Note *take_note_begin(const Store *store, const Appointment *visit, const NoteKind *kind);
/*
 * Saves it, lifts the notes that it corrects, and plans all the patient's visits again. `visits`
 * are locked, and `visit` is among them. Both are out of date afterwards, but for visit->notes.
 */
MUST_USE bool take_note(Store *store, const Appointments *visits, Appointment *visit, Note *note,
                        GError **error);
/* Deletes one of the visit's notes, so that whatever it corrected stands again. */
MUST_USE bool take_note_back(Store *store, const Appointment *visit, const Note *note,
                             GError **error);
