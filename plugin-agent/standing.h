/* What the agent makes of one appointment, for the site's own people. */
#pragma once

#include "plugin-agent/openmrs/snapshot.h"
#include "plugin-agent/state/tracked.h"

#define TO_TURN_ON_RETURN_DATES "set return_date_concepts = auto and restart the agent"

typedef enum {
    STANDING_EXCLUDED,
    STANDING_WAITING,
    STANDING_UNREAD,
    STANDING_GONE,
    STANDING_VOIDED,
    STANDING_OVER,
    STANDING_CONFIRMED,
    STANDING_UNKNOWN,
    STANDING_DATE_ENDED,
    STANDING_DATES_OFF,
    STANDING_DATES_AWAIT_CENTRE,
} Standing;

/* `seen` is NULL if OpenMRS has no such row. */
Standing standing_of(const SeenAppointment *seen, Tracked tracked, bool in_outbox,
                     Instant watched_since);
/* The same for a return date, which the agent takes in only once they are in use. */
Standing standing_of_return_date(Standing standing, ReturnDateUse use);
const char *standing_in_words(Standing standing);
/* Sentences on what, in OpenMRS's own data, keeps a reminder from the patient. Borrowed. */
GPtrArray *standing_obstacles(const Facts *facts);
