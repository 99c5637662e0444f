#include "processor/rules/attendance/proportion.h"

#include <math.h>

#define Z_95 1.959964

/* Wilson's score interval. */
static Estimate estimate_of(Proportion proportion)
{
    double n = (double)proportion.of;
    double rate = (double)proportion.count / n;
    double pull = Z_95 * Z_95 / n;
    double centre = (rate + pull / 2) / (1 + pull);
    double reach = Z_95 * sqrt((rate * (1 - rate) + pull / 4) / n) / (1 + pull);
    return (Estimate){rate, centre - reach, centre + reach};
}

Estimate proportion_difference(Proportion a, Proportion b)
{
    Estimate first = estimate_of(a);
    Estimate second = estimate_of(b);
    double difference = first.value - second.value;
    return (Estimate){
        .value = difference,
        .low = difference - hypot(first.value - first.low, second.high - second.value),
        .high = difference + hypot(first.high - first.value, second.value - second.low),
    };
}
