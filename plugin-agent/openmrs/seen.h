/* One appointment as it was read from OpenMRS: a booking, or a return date. */
#pragma once

#include "common/protocol/facts.h"
#include "plugin-agent/openmrs/layout.h"
#include "plugin-agent/openmrs/memory.h"

typedef struct {
    char *uuid;
    Module module; /* these two are a booking's; a return date's `row_id` is 0 */
    int64_t row_id;
    bool voided; /* or excluded, in which case its only fact is the status that says so */
    const char *excluded_by; /* the setting, or NULL */
    Instant excluded_start;  /* for the site's own people: it is no fact, so it never leaves */
    Facts facts;
    Remembered to_remember;
} SeenAppointment;

/* One of which nothing is known but that it is no more. */
SeenAppointment *seen_appointment_new_voided(const char *uuid);
void seen_appointment_free(SeenAppointment *seen);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SeenAppointment, seen_appointment_free)

/* Drops its facts. It does nothing if `setting` is NULL. */
void seen_appointment_exclude(SeenAppointment *seen, const char *setting);
/* Whether it starts at or after `since`, or is undated and open. */
bool seen_appointment_matters_since(const SeenAppointment *seen, Instant since);

/* Takes ownership of `seen`. False ends the read. */
typedef bool SeenVisitor(SeenAppointment *seen, void *context, GError **error);
