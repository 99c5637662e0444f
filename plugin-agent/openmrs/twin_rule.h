/*
 * A booking and a return date may be one visit. Then one of them is sent, just as OpenMRS has it,
 * and the other is not. This pure rule says which.
 */
#pragma once

#include "common/protocol/status_group.h"
#include "plugin-agent/openmrs/return_fates.h"

/* One of the patient's bookings, as it bears on one return date. */
typedef struct {
    int64_t day; /* 0 if it has none */
    StatusGroup status;
    bool is_excluded;
    bool is_same_care;        /* something shows that it was made for this date */
    bool was_on_its_day;      /* before a clerk moved it */
    bool is_on_former_day;    /* one that the date had before it was edited */
    bool changed_before_form; /* and not since */
} TwinEvidence;

typedef enum {
    TWIN_NONE,
    TWIN_SAME_TRIP, /* the booking may be for other care, so it hides the date only while it is on
                     */
    TWIN_BOOKING_STANDS,
    TWIN_DATE_STANDS,
} Twinship;

Twinship twin_rule(const TwinEvidence *booking, const FormDate *date);
