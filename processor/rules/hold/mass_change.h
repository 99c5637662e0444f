/* Many of a clinic's visits moved or called off at once, which is more often a slip than a plan. */
#pragma once

#include "processor/rules/appointment/appointment.h"
#include "processor/rules/hold/hold.h"

#define MASS_CHANGE_WINDOW (10 * MINUTE)

/* Its start, or NEVER if it is unknown, cancelled or voided. */
Instant mass_change_standing_start(const Appointment *appointment);
/* The same, as it was before an event that has yet to be applied. */
Instant mass_change_start_before(const Appointment *appointment, const Event *event);
/*
 * Notes what an event has done to a visit whose standing start was `before`. True if that was a
 * change, or undid one. `hold` is the tenant's for a mass change, or NULL.
 */
bool mass_change_note(Appointment *appointment, Instant before, Instant at, const Hold *hold,
                      Instant now);
bool mass_change_covers(const Hold *hold, Instant changed_at);

/* The period to hold, from the Instants of changes, in order. It is empty if none is. */
Period mass_change_find(const Tenant *tenant, const GArray *changes, int64_t unchanged);
void mass_change_widen(Hold *hold, Period changes);
/* `left` of its visits are still changed. */
bool mass_change_is_undone(const Tenant *tenant, const Hold *hold, int64_t left);

/* A run of changes with no pause between them, by the times at which they arrived. */
typedef struct {
    Instant last_at;
    int64_t length;
} ChangeRun;

void change_run_extend(ChangeRun *run, Instant now);
Instant change_run_ends_at(const ChangeRun *run);
/* The first visits of a mass change look like any other, so each waits to see what follows. */
Instant mass_change_settles_at(const Appointment *appointment, const ChangeRun *run);
