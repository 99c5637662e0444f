#include "processor/views/visits.h"

#include "common/base/text.h"
#include "processor/rules/appointment/eligibility.h"
#include "processor/rules/appointment/reminder_status.h"
#include "processor/store/appointments.h"
#include "processor/store/replies.h"
#include "processor/views/timeline.h"

static void give_row(const Record *record, Reach reach, bool confirmed, RowSink sink)
{
    const Facts *facts = &record->facts;
    const char *phone = text_or_null(record->contact.phone.text);
    Instant start = record_start(record);
    SINK_ROW(
        sink, {"appointmentUuid", as_text(record->uuid)}, {"startDateTime", as_time(start)},
        {"localStart", as_text(story_local_time(record, start).text)},
        {"status", as_text(event_shown_status(record_last_event(record), facts->status))},
        {"patientName", as_text(facts->patient_name)},
        {"patientIdentifier", as_text(facts->patient_identifier)},
        {"phoneNumber", as_text(phone != NULL ? phone : facts->phone)},
        {"serviceName", as_text(facts->service)}, {"reminder", as_text(reach.word)},
        {"reminderAt", as_time(reach.at)}, {"reason", as_text(reason_name(reach.reason))},
        {"reasonInWords", as_text(reason_in_words(reach.reason))},
        {"confirmed", as_bool(confirmed)},
        {"cancelRequested", as_bool(obstacle_in_appointment(record) == REASON_CANCEL_REQUESTED)},
        {"needsCall", as_bool(reach.needs_call && !confirmed)});
}

bool visits_list(Store *store, const GPtrArray *ids, bool calls_only, RowSink sink, GError **error)
{
    g_autoptr(Records) records = records_read(store, ids, error);
    g_autoptr(GPtrArray) confirmed = records != NULL ? replies_confirmed(store, ids, error) : NULL;
    if (confirmed == NULL)
        return false;

    for (guint i = 0; i < ids->len; i++) {
        Id id = id_from_text(ids->pdata[i]);
        const Record *record = records_find(records, &id);
        if (record == NULL)
            continue;
        Reach reach = reach_of(record, instant_now());
        bool is_confirmed = g_ptr_array_find_with_equal_func(confirmed, id.text, g_str_equal, NULL);
        if (!calls_only || (reach.needs_call && !is_confirmed))
            give_row(record, reach, is_confirmed, sink);
    }
    return true;
}
