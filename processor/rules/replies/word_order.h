/* Which of two things that a patient wrote came last, when they may be delivered in any order. */
#pragma once

#include "common/base/instant.h"

/* No provider tries for longer than this to deliver a reply. */
#define LONGEST_DELIVERY (7 * DAY)

typedef struct {
    Instant written_at;  /* by the provider's clock, which may be wrong; or NEVER */
    Instant received_at; /* by ours */
} WordTime;

typedef enum {
    WORD_NEWEST,
    WORD_DOUBTFUL, /* it claims to be older, by more than any delivery takes */
    WORD_OVERTAKEN,
} WordOrder;

/* `last` is of the newest word so far on the same topic, or zeroes. */
WordOrder word_order(WordTime word, WordTime last);
/* A STOP is heeded when in doubt, and nothing else is. */
bool word_is_heeded(WordOrder order, bool is_stop);
