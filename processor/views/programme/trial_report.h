/* What a trial has found so far. */
#pragma once

#include "processor/views/attendance/attendance_report.h"

#define TRIAL_COLUMNS                                                                       \
    "arm,due,came,cameLate,rate,difference,low,high,onTimeRate,onTimeDifference,onTimeLow," \
    "onTimeHigh,finding,cameElsewhere,transferred,died"

/*
 * A row for each arm. `rate` is of those who came on time or late, and each difference is from the
 * first arm. `finding` is too_early, better, worse or no_clear_difference. It is of all the trial's
 * clinics together, unless `tenant_ids` names some.
 */
MUST_USE bool trial_report(Store *store, const Trial *trial, const GPtrArray *tenant_ids,
                           Reader reader, RowSink sink, GError **error);
/* The same for each trial of a programme that those tenants have. */
MUST_USE bool trial_report_each(Store *store, const GPtrArray *tenant_ids, Reader reader,
                                RowSink sink, GError **error);
/* Rows of name, programme, arms, size, startedAt and stoppedAt. */
MUST_USE bool trial_report_list(Store *store, RowSink sink, GError **error);
