/* What a patient knows whose visit is still on, on a day for which the clinic is paused. */
#pragma once

#include "processor/rules/appointment/appointment.h"

typedef enum {
    CLOSURE_NONE, /* the day is open, or the visit is off or past */
    CLOSURE_NOT_REMINDED,
    CLOSURE_TOLD_TO_COME,
    CLOSURE_ANNOUNCED, /* the last that they were sent was announced while it was closed */
    CLOSURE_COUNT,
} Closure;

Closure closure_of(const Appointment *appointment, Instant now);
