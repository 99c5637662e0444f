/* The output of a `check` command: one finding a line, each trouble with its fix. */
#pragma once

#include "common/base/error.h"

typedef enum {
    VERDICT_OK,
    VERDICT_WARNING,
    VERDICT_FAILED,
} Verdict;

typedef struct {
    bool json;
    int failures;
} CheckReport;

void check_report_add(CheckReport *report, const char *subject, Verdict verdict, const char *format,
                      ...) G_GNUC_PRINTF(4, 5);
/* False if any finding was a failure. */
MUST_USE bool check_report_conclude(const CheckReport *report, GError **error);
