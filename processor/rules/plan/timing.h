/* When a message may go, given its clinic's quiet hours and pauses. */
#pragma once

#include "processor/rules/appointment/appointment.h"

typedef struct {
    Instant at;   /* NEVER if there is no such time before it expires */
    Reason cause; /* what moved it, or ruled it out */
} SendTime;

/* With `may_go_early`, a message for which the morning is too late goes the evening before. */
SendTime timing_for(const Message *message, const Tenant *tenant, bool may_go_early, Instant now);
/* When the reminder with this offset is ready, or NEVER if the clinic's way of booking has none. */
Instant timing_of_reminder(const Appointment *appointment, int offset_index);
/* The start as a message names it: its trip's, or the day's midnight where a clinic books so. */
Instant timing_spoken_start(const Appointment *appointment);
/* Whether the message named the day, and the time, that a text would name now. */
bool timing_names_start(const Appointment *appointment, const Message *message);
