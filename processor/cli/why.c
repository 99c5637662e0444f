#include "processor/cli/commands.h"

#include "common/listing.h"
#include "processor/cli/centre.h"
#include "processor/rules/obstacle.h"
#include "processor/store/history.h"
#include "processor/store/records.h"
#include "processor/store/search.h"

#include <inttypes.h>

static TimeText local(const Record *record, Instant at)
{
    return at != NEVER ? zone_format(record->tenant->zone, at) : (TimeText){"no date"};
}

static void print_event(const PastEvent *event, const Record *record)
{
    g_autofree char *repeats =
        event->repeats > 0
            ? g_strdup_printf("; repeated %" PRId64 " times, and ignored", event->repeats)
            : g_strdup("");
    listing_say("    %s  %s, for %s, %s%s%s", local(record, event->received_at).text,
                event_type_name(event->type), local(record, event->start).text,
                event->status != NULL ? event->status : "no status",
                event->applied ? "" : " (ignored: a newer event had come first)", repeats);
}

static void print_attempt(const PastAttempt *attempt, const Record *record)
{
    listing_say("      attempt %" PRId64 " at %s through %s: %s (%s)", attempt->number,
                local(record, attempt->started_at).text, attempt->provider,
                attempt->outcome != NULL ? attempt->outcome : "no outcome yet",
                attempt->detail != NULL ? attempt->detail : "the call is under way");
    if (attempt->text != NULL)
        listing_say("        to %s: %s", attempt->to, attempt->text);
}

static void print_message(const Record *record, const Message *message)
{
    g_autoptr(GString) line = g_string_new(kind_name(message->kind));
    if (message->kind == KIND_REMINDER)
        g_string_append_printf(line, " %s before", duration_format(message->offset).text);
    g_string_append_printf(line, ", due %s: %s", local(record, message->due_at).text,
                           state_name(message->state));
    if (message->reason != REASON_NONE)
        g_string_append_printf(line, ", because %s (%s)", reason_in_words(message->reason),
                               reason_name(message->reason));
    if (message->waiting_for != REASON_NONE)
        g_string_append_printf(line, ", and waiting because %s",
                               reason_in_words(message->waiting_for));
    listing_say("    %s [%s]", line->str, message->id.text);
}

static int by_due_time(const void *a, const void *b)
{
    Instant first = (*(const Message *const *)a)->due_at;
    Instant second = (*(const Message *const *)b)->due_at;
    return (first > second) - (first < second);
}

static bool explain(Store *store, const Record *record, GError **error)
{
    const char *status = event_shown_status(record_last_event(record), record->facts.status);
    listing_say("Appointment %s at %s", record->uuid, record->tenant->id);
    listing_say("  Start: %s (times are in %s)", local(record, record_start(record)).text,
                zone_name(record->tenant->zone));
    listing_say("  Status: %s", status != NULL ? status : "none given");
    Reason obstacle = obstacle_in_appointment(record);
    if (obstacle == REASON_NONE)
        obstacle = obstacle_in_patient(record);
    if (obstacle != REASON_NONE)
        listing_say("  No reminder goes now, because %s.", reason_in_words(obstacle));

    listing_say("  Events:");
    if (!history_events(store, record, print_event, error))
        return false;
    listing_say("  Messages:%s", record->messages->len > 0 ? "" : " none");
    g_ptr_array_sort(record->messages, by_due_time);
    for (guint i = 0; i < record->messages->len; i++) {
        const Message *message = record->messages->pdata[i];
        print_message(record, message);
        if (!history_attempts(store, record, message, print_attempt, error))
            return false;
    }
    return true;
}

static GPtrArray *find(const Centre *centre, GError **error)
{
    Phone phone;
    if (!centre_read_phone(centre, "phone", &phone, error))
        return NULL;
    const Search search = {
        .tenant_id = centre->tenant_id,
        .uuid = call_argument(centre->call, 0),
        .patient = call_flag(centre->call, "patient"),
        .phone = phone.text[0] != '\0' ? phone.text : NULL,
        .whole_patient = call_flag(centre->call, "patient") != NULL,
    };
    if (search.patient != NULL && centre_required_tenant(centre, error) == NULL)
        return NULL;
    if ((search.uuid != NULL) + (search.patient != NULL) + (search.phone != NULL) == 1)
        return search_appointment_ids(centre->store, &search, error);
    error_set(error, ERROR_USAGE, "give one of an appointment's uuid, --phone and --patient");
    return NULL;
}

static bool why(const Invocation *call, GError **error)
{
    g_autoptr(Centre) centre = centre_open(call, error);
    g_autoptr(GPtrArray) ids = centre != NULL ? find(centre, error) : NULL;
    g_autoptr(Records) records = ids != NULL ? records_read(centre->store, ids, error) : NULL;
    if (records == NULL)
        return false;
    if (ids->len == 0)
        return fail(error, ERROR_MISSING,
                    "the centre has no such appointment, or its patient's details have been "
                    "erased; `clinicwire status` shows whether the site is behind, and "
                    "`clinicwire rejected list` what was refused");
    for (guint i = 0; i < ids->len; i++) {
        Id id = id_from_text(ids->pdata[i]);
        const Record *record = records_find(records, &id);
        if (record != NULL && !explain(centre->store, record, error))
            return false;
    }
    return true;
}

const Command COMMAND_WHY = {
    .name = "why",
    .arguments = "[APPOINTMENT_UUID]",
    .most_arguments = 1,
    .summary = "Tell what happened to an appointment: its events, and what was sent or why not.",
    .example = "why --tenant hospital-nairobi --phone 0700000001",
    .flags = FLAGS(TENANT_FLAG, {"phone", "NUMBER", "The appointments with this number"},
                   {"patient", "IDENTIFIER", "Those of this patient, by identifier or uuid"}),
    .run = why,
};
