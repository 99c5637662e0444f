/* How many came, by clinic, group, programme and month. */
#pragma once

#include "processor/rules/programme/programme.h"
#include "processor/store/attendance/attendance_counts.h"

#define ATTENDANCE_COLUMNS                                                           \
    "due,came,cameLate,cancelled,rebooked,missed,unknown,pending,returnedAfterText," \
    "returnedAfterCall,cost,followUpCost,currency,cameElsewhere,transferred,died"
#define NOT_A_FAIR_COMPARISON                                                                 \
    "Patients who were texted or rung differ from those who were not, so that is not a fair " \
    "comparison. Only a trial shows what the messages did."

typedef struct {
    bool tenant;
    bool group;
    bool programme;
    bool month;
} Breakdown;

/* Who reads. One who is not shown a private programme's patients gets none of its small figures. */
typedef struct {
    bool sees_all;
    const char *programmes; /* otherwise, the private ones that they do see */
} Reader;

typedef struct {
    CountFilter filter;
    const char *programme; /* or NULL */
    Breakdown by;
    Reader reader;
} AttendanceQuery;

/* From "tenant,month". NULL gives by tenant. */
MUST_USE bool breakdown_parse(const char *text, Breakdown *by, GError **error);
/* From "2027-03", to 202703. NULL leaves it. */
MUST_USE bool month_parse(const char *text, int *month, GError **error);
/* NULL stands for a programme that has been removed, which may have been private. */
bool reader_sees(Reader reader, const Programme *programme);

/* Rows of tenantId, group, programme, month, withheld and ATTENDANCE_COLUMNS. A second currency has
 * a second row. */
MUST_USE bool attendance_report(Store *store, const AttendanceQuery *query, RowSink sink,
                                GError **error);
