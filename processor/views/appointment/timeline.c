#include "processor/views/appointment/timeline.h"

#include "common/base/text.h"
#include "processor/store/appointment/history.h"
#include "processor/store/replies/replies.h"

#include <inttypes.h>

typedef struct {
    const Appointment *appointment;
    RowSink sink;
    const char *section;
} Builder;

TimeText timeline_local_time(const Appointment *appointment, Instant at)
{
    return at != NEVER ? zone_format(appointment->tenant->zone, at) : (TimeText){"no date"};
}

static void tell(const Builder *builder, int depth, Instant at, const GString *text)
{
    SINK_ROW(builder->sink, {"section", as_text(builder->section)}, {"depth", as_int(depth)},
             {"at", as_time(at)},
             {"localTime", as_text(timeline_local_time(builder->appointment, at).text)},
             {"text", as_text(text->str)});
}

static void tell_event(const PastEvent *event, void *context)
{
    const Builder *builder = context;
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%s, for %s, %s", event_type_name(event->type),
                    timeline_local_time(builder->appointment, event->start).text,
                    event->status != NULL ? event->status : "no status");
    if (!event->applied)
        g_string_append(text, " (ignored: a newer event had come first)");
    if (event->repeats > 0)
        g_string_append_printf(text, "; repeated %" PRId64 " times, and ignored", event->repeats);
    tell(builder, 0, event->received_at, text);
}

static void tell_attempt(const PastAttempt *attempt, void *builder)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "attempt %" PRId64 " through %s: %s (%s)", attempt->number,
                    attempt->provider,
                    attempt->outcome != NULL ? attempt->outcome : "no outcome yet",
                    attempt->detail != NULL ? attempt->detail : "the call is under way");
    if (attempt->text != NULL)
        g_string_append_printf(text, ", to %s: %s", attempt->to, attempt->text);
    tell(builder, 1, attempt->started_at, text);
}

static void tell_receipt(const PastReceipt *receipt, void *builder)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "receipt: %s", receipt_name(receipt->status));
    if (receipt->detail != NULL)
        g_string_append_printf(text, " (%s)", receipt->detail);
    tell(builder, 1, receipt->received_at, text);
}

static void tell_message(const Builder *builder, const Message *message)
{
    g_autoptr(GString) text = g_string_new(kind_name(message->kind));
    if (message->kind == KIND_REMINDER)
        g_string_append_printf(text, " %s before", duration_format(message->offset).text);
    if (message->kind == KIND_MISSED && message->offset != 0)
        g_string_append_printf(text, " %s after", duration_format(message->offset).text);
    g_string_append_printf(text, ": %s", state_name(message->state));
    if (message->reason != REASON_NONE)
        g_string_append_printf(text, ", because %s (%s)", reason_in_words(message->reason),
                               reason_name(message->reason));
    if (message->waiting_for != REASON_NONE)
        g_string_append_printf(text, ", and waiting because %s",
                               reason_in_words(message->waiting_for));
    if (message->despite != REASON_NONE)
        g_string_append_printf(text, "; it went as last known, as for a silent site, although %s",
                               reason_in_words(message->despite));
    bool was_tried = message->attempts > 0 && !message_is_open(message);
    if (!was_tried)
        g_string_append(text, " (due then)");
    g_string_append_printf(text, " [%s]", message->id.text);
    tell(builder, 0, was_tried ? message->attempted_at : message->due_at, text);
}

static void tell_reply(void *builder, const Field *reply)
{
    const char *said = field_named(reply, "text").text;
    const char *detail = field_named(reply, "detail").text;
    g_autoptr(GString) text = g_string_new("the patient replied");
    if (said != NULL)
        g_string_append_printf(text, " \"%s\"", said);
    g_string_append_printf(text, ": %s (%s)", field_named(reply, "meaning").text,
                           field_named(reply, "outcome").text);
    if (detail != NULL)
        g_string_append_printf(text, "; %s", detail);
    tell(builder, 0, field_named(reply, "receivedAt").number, text);
}

static void tell_call(const Builder *builder, const PhoneCall *call)
{
    g_autoptr(GString) text = g_string_new(phone_call_traits(call->outcome)->words);
    if (call->day != NEVER)
        g_string_append_printf(text, " on %s", day_format(call->day).text);
    if (call->by != NULL)
        g_string_append_printf(text, " (%s)", call->by);
    if (call->note != NULL)
        g_string_append_printf(text, ": %s", call->note);
    tell(builder, 0, call->at, text);
}

static int by_due_time(const void *a, const void *b)
{
    Instant first = (*(const Message *const *)a)->due_at;
    Instant second = (*(const Message *const *)b)->due_at;
    return (first > second) - (first < second);
}

bool timeline_list(Store *store, const Appointment *appointment, const Hidden *hidden, RowSink sink,
                   GError **error)
{
    Builder builder = {appointment, sink, "Events"};
    if (!history_events(store, appointment, tell_event, &builder, error))
        return false;

    builder.section = "Messages";
    g_autoptr(GPtrArray) messages =
        text_slice(appointment->messages, 0, appointment->messages->len);
    g_ptr_array_sort(messages, by_due_time);
    for (guint i = 0; i < messages->len; i++) {
        tell_message(&builder, messages->pdata[i]);
        if (!history_attempts(store, messages->pdata[i], tell_attempt, &builder, error) ||
            !history_receipts(store, messages->pdata[i], tell_receipt, &builder, error))
            return false;
    }

    builder.section = "Calls";
    for (guint i = 0; i < appointment->calls->len; i++)
        tell_call(&builder, appointment->calls->pdata[i]);

    builder.section = "Replies";
    const ReplyFilter filter = {.tenant_id = appointment->tenant->id,
                                .appointment = appointment,
                                .all = true,
                                .hidden = hidden};
    return replies_list(store, filter, (RowSink){tell_reply, &builder}, error);
}
