/* Who is still missing: a row for each patient, longest overdue first. */
#pragma once

#include "processor/rules/appointment/appointment.h"
#include "processor/store/access/hidden.h"

#define OVERDUE_LIMIT 50000 /* missed visits that are looked at */

typedef struct {
    const Tenant *tenant;
    const Hidden *hidden;
    const char *programme; /* or NULL */
    bool with_called;      /* also those whom a call keeps off the list */
} OverdueFilter;

MUST_USE bool overdue_list(Store *store, OverdueFilter filter, RowSink sink, GError **error);
