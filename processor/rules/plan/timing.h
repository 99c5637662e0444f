/* When a message may go, given its clinic's quiet hours and pauses. */
#pragma once

#include "processor/rules/appointment/appointment.h"

typedef struct {
    Instant at;         /* NEVER if there is no such time before it expires */
    Reason cause;       /* what moved it, or ruled it out */
    Instant early_from; /* if it was brought forward: to when, though that may be past */
} SendTime;

/*
 * A reminder that a pause would swallow goes before it, while there is time. With `may_go_early`,
 * so does a message for which the morning is too late go before the quiet hours.
 */
SendTime timing_for(const Appointment *appointment, const Message *message, bool may_go_early,
                    Instant now);
/* When a reminder that a pause would swallow goes instead. Empty for any other message. */
Period timing_before_pause(const Appointment *appointment, const Message *message);
/* When the reminder with this offset is ready, or NEVER if the clinic's way of booking has none. */
Instant timing_of_reminder(const Appointment *appointment, int offset_index);
/* How many days ahead such a reminder goes, for a visit that goes by the day. */
int64_t timing_days_before(const Appointment *appointment, Duration offset);
/* When a reminder is of no more use. */
Instant timing_last_reminder(const Appointment *appointment);
/* The start as a message names it: its trip's, or the day's midnight if it goes by the day. */
Instant timing_spoken_start(const Appointment *appointment);
/* The same for any other start. */
Instant timing_as_spoken(const Appointment *appointment, Instant start);
/* Its trip's start on the clinic's clock. That is midnight for a visit that has no time. */
Instant timing_wall(const Appointment *appointment);
/* Whether such a reading of the clock is that of a visit that had no time. */
bool timing_is_day_alone(Instant wall);
/* Whether that is its day, and its time too unless either has none. */
bool timing_names_wall(const Appointment *appointment, Instant wall);
/* Whether the message named them, and was right about whether to travel. */
bool timing_names_start(const Appointment *appointment, const Message *message);
