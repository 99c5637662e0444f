/* After a restore: whatever could have gone since the backup may have, so it becomes unknown. */
#pragma once

#include "processor/rules/appointment/appointment.h"

/* Each outranks those before it. */
typedef enum {
    DOUBT_NOTHING,
    DOUBT_WHAT_WAS_DUE,
    DOUBT_NOTICES_TOO,
} RestoreDoubt;

/* For an event that has yet to be applied. `restored_at` is NEVER if there was no restore. */
RestoreDoubt plan_restore_doubt(const Appointment *appointment, const Event *event,
                                Instant restored_at);
/* Returns how many have become unknown. */
int plan_after_restore(Appointment *appointment, Instant restored_at, RestoreDoubt doubt);
/*
 * The same for a closure's announcement, whose messages the backup may lack, and for the notice
 * that takes it back.
 */
int plan_closure_after_restore(Appointment *appointment, Announcement *announcement, Instant now);
