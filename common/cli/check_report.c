#include "common/cli/check_report.h"

#include "common/base/text.h"
#include "common/cli/listing.h"

#include <stdio.h>

void check_report_add(CheckReport *report, const char *subject, Verdict verdict, const char *format,
                      ...)
{
    static const char *const WORDS[] = {"ok", "warning", "failed"};
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *raw = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *detail = text_printable(raw);
    report->failures += verdict == VERDICT_FAILED;
    if (report->json)
        listing_print_one(true,
                          FIELDS({"check", as_text(subject)}, {"result", as_text(WORDS[verdict])},
                                 {"detail", as_text(detail)}));
    else
        printf("%-8s %s: %s\n", WORDS[verdict], subject, detail);
    (void)fflush(stdout);
}

bool check_report_conclude(const CheckReport *report, GError **error)
{
    return report->failures == 0 ||
           fail(error, ERROR_SETUP, "%d of the checks failed; fix that, and run check again",
                report->failures);
}
