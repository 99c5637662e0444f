/* The figures that an invoice is checked against. */
#pragma once

#include "processor/store/database/figures.h"

/*
 * A row for each tenant, provider, outcome and currency, in that order. An appointment counts once,
 * in the period that it first arrived in, with the status that the dashboard gives it.
 */
MUST_USE bool report_list(Store *store, ReportFilter filter, ReportVisitor *visit, void *context,
                          GError **error);
