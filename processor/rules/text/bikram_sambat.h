/* Nepal's calendar. It has no rule: the lengths of each year's months are published. */
#pragma once

#include "common/base/instant.h"

/* The section of a templates file in which a tenant adds or corrects years. */
#define BIKRAM_SAMBAT "bikram-sambat"

typedef struct {
    int year;
    int month; /* from 1 */
    int day;
} BikramDate;

/* Throughout, `own` is the tenant's Templates, or NULL. */

MUST_USE bool bikram_sambat_check_year(const char *year, const char *lengths, GError **error);
/* A year can only be placed if all those before it are known. */
MUST_USE bool bikram_sambat_check_no_gap(const GPtrArray *own, GError **error);

/* False outside the table. */
bool bikram_sambat_date(const GPtrArray *own, Instant wall, BikramDate *date);
/* The first year that the table lacks, and the wall time at which it begins. */
int bikram_sambat_end(const GPtrArray *own, Instant *wall);
