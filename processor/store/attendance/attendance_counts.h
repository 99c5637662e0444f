/* Attendance added up: from the appointments that have their details, and from those that had. */
#pragma once

#include "processor/rules/attendance/verdict.h"
#include "processor/store/store.h"

/* It has either visits, or a currency and what their messages cost in it. */
typedef struct {
    const char *tenant_id;
    int month; /* 202703 */
    int64_t programme_key;
    int64_t arm_key;
    Attendance attendance;
    Prompt returned_after;
    const char *currency;
    int64_t visits;
    int64_t cost;
    int64_t follow_up_cost; /* of that */
} AttendanceCount;

typedef struct {
    const GPtrArray *tenant_ids; /* NULL for all */
    int first_month;             /* or 0 */
    int last_month;              /* or 0 */
    bool ripe_only; /* leaves out visits so recent that those who came are known, and no others */
} CountFilter;

typedef void CountVisitor(const AttendanceCount *count, void *context);
/* Of visits that have begun. The same kind of count may come more than once. */
MUST_USE bool attendance_counts_list(Store *store, CountFilter filter, CountVisitor *visit,
                                     void *context, GError **error);
/* Adds these appointments, as their rows have them, to the counts that are kept for good. */
MUST_USE bool attendance_counts_keep(Store *store, const GPtrArray *ids, GError **error);
