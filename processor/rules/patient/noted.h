/* What a patient's notes mean for one of their visits. */
#pragma once

#include "processor/rules/appointment/appointment.h"

/* Gives the note what it keeps of the visit on which it is recorded. */
void noted_describe_visit(Note *note, const Appointment *visit);
/* Until when the patient's visits need a note that has just been made; NEVER if it stands. */
Instant noted_needed_until(const Note *note, const GPtrArray *visits);

bool noted_is_on(const Note *note, const Appointment *visit);
/* Its author and its text show only on its own visit, and not once that has left a private
 * programme. */
bool noted_shows_words(const Note *note, const Appointment *visit);
/* Whether it was recorded on the visit, for the patient whom the visit has now. */
bool noted_stays_with(const Note *note, const Appointment *visit);
/* The newest that was recorded on the visit, or NULL. */
const Note *noted_last_on(const Appointment *visit);

/*
 * Whether a call speaks for the visit. A patient is sought once for all that they have missed, but
 * a call about a private programme's visit speaks for no other programme's, nor the reverse.
 */
bool noted_covers(const Note *call, const Appointment *visit);
/* The newest call that does, or NULL. */
const Note *noted_last_call(const Appointment *visit);
/* The call which found that the patient had already come, unless a later one overrules it. */
const Note *noted_already_came(const Appointment *visit);

bool noted_bars(const Note *note, const Appointment *visit);
/* The note that best says why the visit gets no texts, or NULL. */
const Note *noted_bar(const Appointment *visit);
bool noted_number_is_wrong(const Appointment *visit);
/* Whether a later call found that the number which this one rang is not the patient's. */
bool noted_went_astray(const Note *call, const Appointment *visit);
bool noted_has_bar(const Appointment *visit, const NoteKind *kind);
/* The same as noted_bar(), if that is a call. It keeps the visit off the overdue list too. */
const Note *noted_barring_call(const Appointment *visit);
