/*
 * The centre's tally of a site, kept up as its appointments change, so that a heartbeat reads only
 * the visits that have begun since the last.
 */
#pragma once

#include "common/protocol/heartbeat.h"

typedef struct {
    Instant cutoff; /* it is of what starts then or later, or is undated */
    Tally tally;
    Instant counted_at; /* from the rows themselves */
} RunningTally;

/* An appointment as a tally sees it. A term of 0 is in none. */
typedef struct {
    Instant start;
    int64_t term;
} TallyEntry;

void running_tally_replace(RunningTally *running, TallyEntry before, TallyEntry after);
/* Gives it another cut-off, one entry at a time. Each lies between its own and that. */
void running_tally_pass(RunningTally *running, Instant cutoff, int64_t term);
/* Rows can change behind its back, as by a hand in the database, so it is not trusted for long. */
bool running_tally_is_stale(const RunningTally *running, Instant now);
