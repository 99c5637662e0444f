#include "processor/views/hold/hold_list.h"

#include "common/base/text.h"
#include "processor/store/appointment/appointments.h"
#include "processor/store/contact/shared_phones.h"
#include "processor/store/hold/holds.h"
#include "processor/store/tenant/catalogue.h"

static bool give_hold(Store *store, const Doubts *doubts, const Hold *hold, const char *tenant_id,
                      const Hidden *hidden, RowSink sink, GError **error)
{
    HeldMessages held = {0};
    bool stops_sending = doubts_hold_stops_sending(doubts, hold);
    if (stops_sending && !holds_count_messages(store, hold, tenant_id, hidden, &held, error))
        return false;
    const char *stops = hold->cause != HOLD_CLOCK ? "sending" : "sending and erasing";
    SINK_ROW(sink, {"id", as_text(hold->id.text)},
             {"tenantId", as_text(text_or_null(hold->tenant_id))},
             {"cause", as_text(hold_cause_name(hold->cause))}, {"since", as_time(hold->since)},
             {"messages", as_int(held.total)},
             {"visits", as_int_or_null(hidden == NULL ? hold->visits : 0)},
             {"stops", as_text(stops_sending ? stops : "erasing")},
             {"meaning", as_text(reason_in_words(hold_reason(hold->cause)))},
             {"wayOut", as_text(hold_way_out(hold->cause))});
    return true;
}

bool hold_list(Store *store, const char *tenant_id, const Hidden *hidden, RowSink sink,
               GError **error)
{
    g_auto(Doubts) doubts = {0};
    if (!holds_read_doubts(store, &doubts, error))
        return false;
    for (guint i = 0; i < doubts.holds->len; i++) {
        const Hold *hold = &g_array_index(doubts.holds, Hold, i);
        bool concerns =
            tenant_id == NULL || hold_concerns(hold, tenant_id, catalogue_shard(store, tenant_id));
        if (concerns && !hold->released &&
            !give_hold(store, &doubts, hold, tenant_id, hidden, sink, error))
            return false;
    }
    return true;
}

bool hold_list_shared_phones(Store *store, const char *tenant_id, RowSink sink, GError **error)
{
    g_autoptr(GArray) phones = shared_phones_list(store, tenant_id, error);
    for (guint i = 0; phones != NULL && i < phones->len; i++) {
        const SharedPhone *shared = &g_array_index(phones, SharedPhone, i);
        g_autoptr(GPtrArray) ids = text_split_list(shared->example.text);
        g_autoptr(Appointments) appointments = appointments_read(store, ids, error);
        if (appointments == NULL)
            return false;
        const Appointment *example = appointments_find(appointments, &shared->example);
        SINK_ROW(sink, {"tenantId", as_text(shared->tenant_id)},
                 {"phone", as_text(example != NULL ? example->contact.phone.text : NULL)},
                 {"patients", as_int(shared->patients)}, {"allowed", as_bool(shared->allowed)});
    }
    return phones != NULL;
}
