/* The difference between two rates, and how sure it is. */
#pragma once

#include <stdint.h>

typedef struct {
    int64_t count;
    int64_t of; /* above 0 */
} Proportion;

typedef struct {
    double value;
    double low;
    double high;
} Estimate;

/* a less b, with the 95% interval of Newcombe (1998), method 10. */
Estimate proportion_difference(Proportion a, Proportion b);
