#include "processor/rules/appointment/shown_news.h"

#include "common/base/text.h"
#include "processor/rules/appointment/told.h"
#include "processor/rules/appointment/visit_time.h"

#include <inttypes.h>

/* In the year 9999, which is as far as an event's start can be. */
#define LATEST_START ((Instant)253402300800 * SECOND)
#define REMOTE "remote"

static int64_t patient_mark(const Appointment *visit)
{
    return addressee_of(&visit->facts, &visit->contact, visit->rules).patient;
}

char *shown_news_of(const Appointment *visit)
{
    return g_strdup_printf("%s.%" PRId64 ".%" PRId64 "%s", tells_name(told_truth(visit)),
                           appointment_start(visit), patient_mark(visit),
                           visit_time_is_remote(visit) ? "." REMOTE : "");
}

bool shown_news_read(const Appointment *visit, const char *shown, Note *call, GError **error)
{
    g_autofree char *present = shown_news_of(visit);
    g_auto(GStrv) parts = g_strsplit(shown != NULL ? shown : present, ".", 4);
    int64_t start = NEVER;
    int64_t patient = 0;
    bool is_remote = g_strv_length(parts) == 4 && text_equal(parts[3], REMOTE);
    if ((g_strv_length(parts) != 3 && !is_remote) || tells_from_name(parts[0]) == TELLS_NOTHING ||
        !g_ascii_string_to_signed(parts[1], 10, -LATEST_START, LATEST_START, &start, NULL) ||
        !g_ascii_string_to_signed(parts[2], 10, 0, INT64_MAX, &patient, NULL))
        return fail(error, ERROR_INVALID, "shown: give the `shown` of the visit's row, as it is");
    if (patient != 0 && patient_mark(visit) != 0 && patient != patient_mark(visit))
        return fail(error, ERROR_INVALID,
                    "this visit now belongs to another patient record, so nothing was recorded; "
                    "refresh the list, and ring again if the visit is no longer theirs");
    if (call->kind->tells) {
        call->said = tells_from_name(parts[0]);
        call->start = start;
        call->said_remote = is_remote;
    }
    return true;
}
