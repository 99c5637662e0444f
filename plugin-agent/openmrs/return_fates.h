/*
 * Which of a patient's return dates are visits. These are pure rules, and a day is a day's number.
 *
 * For example, a form of 1 March says "come on 1 June". The patient comes on 20 May, and that day's
 * form says "come on 20 August". The first date was kept early, and the second stands.
 */
#pragma once

#include "common/base/instant.h"

/* A date that is more than five years after its form is taken for a slip of the keyboard. */
#define FURTHEST_RETURN_DAYS 1830

typedef enum {
    FATE_NO_VISIT, /* it is no date, was corrected on its own day, or repeats an earlier one */
    FATE_STANDS,
    FATE_KEPT_EARLY,
} Fate;

/* One date on a form. A form that has none is one of these too, with a `concept` of 0. */
typedef struct {
    int64_t encounter;
    int64_t kind; /* of care */
    int64_t written_on;
    int64_t concept_id;
    int64_t due_on;

    Fate fate;
    int64_t kept_on;  /* for FATE_KEPT_EARLY */
    int64_t corrects; /* the encounter of the same day whose date this one puts right; or 0 */
} FormDate;

/* Sets each fate. The dates are one patient's, with the oldest form first. */
void return_fates_decide(FormDate *dates, size_t count);
