/* Counts over many rows, for the dashboard, the metrics and the report. */
#pragma once

#include "processor/store/access/hidden.h"
#include "processor/store/store.h"

typedef struct {
    int64_t waiting;
    int64_t overdue; /* by more than a minute */
} Backlog;

/* It reads every message that waits. */
MUST_USE bool figures_backlog(Store *store, Backlog *backlog, GError **error);

typedef struct {
    int64_t sending;
    int64_t dead_letters;
    int64_t rejected;
    int64_t replies;    /* that need a person */
    int64_t alerts;     /* that nobody has acknowledged */
    int64_t discharges; /* not stored yet */
    int64_t findings;
} Totals;

MUST_USE bool figures_totals(Store *store, Totals *totals, GError **error);

/* Rows of hour, delivered, sent, unknown and failed, for those of the last hours with an attempt.
 */
MUST_USE bool figures_activity(Store *store, const char *tenant_id, const Hidden *hidden,
                               int64_t hours, RowSink sink, GError **error);

typedef struct {
    const GPtrArray *tenant_ids; /* each may be NULL or NEVER, for no restriction */
    const char *provider;
    Instant since;
    Instant until;
} ReportFilter;

/* Its text lasts for the visit. */
typedef struct {
    const char *tenant_id;
    const char *provider;
    const char *state;
    const char *reason;
    const char *currency;
    int64_t appointments;
    int64_t messages;
    int64_t segments;
    int64_t cost; /* in millionths */
} ReportRow;

typedef void ReportVisitor(const ReportRow *row, void *context);

void report_row_add(ReportRow *sum, const ReportRow *part);

/*
 * Rows of messages, which count when they were last tried or else due, and rows of segments, which
 * count when they were sent. They come in no order, and count no appointments.
 */
MUST_USE bool figures_report(Store *store, ReportFilter filter, ReportVisitor *visit, void *context,
                             GError **error);
/* The ids of one tenant's appointments that first arrived in the period. */
GPtrArray *figures_arrived(Store *store, const char *tenant_id, ReportFilter filter,
                           GError **error);
