/* A patient's request to cancel, followed until OpenMRS has cancelled or a person must. */
#pragma once

#include "common/protocol/site_command.h"
#include "processor/rules/replies/reply.h"
#include "processor/rules/site/site.h"

typedef struct {
    Instant start; /* that the patient was told */
    ReplyOutcome outcome;
    Instant follow_at; /* when to look at it again; NEVER once it is settled */
    Instant issued_at;
    int64_t issues;
} Cancellation;

/* Brings it up to date. True if the site is to be asked now. */
bool cancellation_follow(Cancellation *cancellation, Appointment *appointment, const Site *site,
                         Duration reissue_after, Instant now);
ReplyOutcome cancellation_outcome_of(Declined why);
