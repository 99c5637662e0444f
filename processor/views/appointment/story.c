#include "processor/views/appointment/story.h"

#include "common/base/text.h"
#include "processor/store/appointment/history.h"
#include "processor/store/replies/replies.h"
#include "processor/views/appointment/timeline.h"

typedef struct {
    Instant at;
    const char *what;
    const char *kind;
    Reason reason;
    Instant start;
    const char *to;
    const char *text;
    const char *by;
} Line;

typedef struct {
    const Appointment *appointment;
    RowSink sink;
    bool is_booked;
    Instant start;      /* as the events so far have left it */
    const char *status; /* interned */
    const Message *message;
} Builder;

static void tell(const Builder *builder, Line line)
{
    const Appointment *appointment = builder->appointment;
    TimeText start = timeline_local_time(appointment, line.start);
    SINK_ROW(builder->sink, {"at", as_time(line.at)},
             {"localTime", as_text(timeline_local_time(appointment, line.at).text)},
             {"what", as_text(line.what)}, {"kind", as_text(line.kind)},
             {"reason", as_text(reason_name(line.reason))},
             {"localStart", as_text(line.start != NEVER ? start.text : NULL)},
             {"to", as_text(line.to)}, {"text", as_text(line.text)}, {"by", as_text(line.by)});
}

static const char *what_changed(const Builder *builder, const PastEvent *event)
{
    if (event->type == EVENT_VOIDED)
        return "removed";
    if (event->type == EVENT_CANCELLED)
        return "cancelled";
    if (!builder->is_booked)
        return "booked";
    if (event->start != NEVER && event->start != builder->start)
        return "moved";
    return event->status != NULL && !text_equal(event->status, builder->status) ? "status"
                                                                                : "edited";
}

static void tell_event(const PastEvent *event, void *context)
{
    Builder *builder = context;
    if (!event->applied)
        return;
    tell(builder, (Line){event->received_at, what_changed(builder, event), .start = event->start,
                         .text = event->status});
    builder->is_booked = true;
    builder->start = event->start != NEVER ? event->start : builder->start;
    builder->status = event->status != NULL ? g_intern_string(event->status) : builder->status;
}

static void tell_attempt(const PastAttempt *attempt, void *context)
{
    const Builder *builder = context;
    const Message *message = builder->message;
    const StaffAnswer *answer = appointment_answer(builder->appointment, message);
    bool is_elsewhere =
        message->went_astray || !appointment_addresses(builder->appointment, message);
    if (attempt->number != message->attempts)
        return;
    tell(builder,
         (Line){attempt->started_at,
                state_name(message->state == STATE_DELIVERED ? STATE_SENT : message->state),
                kind_name(message->kind), is_elsewhere ? REASON_READDRESSED : message->reason,
                .to = attempt->to, .text = attempt->text,
                .by = answer != NULL ? answer->by : NULL});
}

static void tell_receipt(const PastReceipt *receipt, void *context)
{
    const Builder *builder = context;
    if (receipt->status == RECEIPT_DELIVERED)
        tell(builder,
             (Line){receipt->received_at, "delivered", .kind = kind_name(builder->message->kind)});
}

static bool tell_message(Store *store, Builder *builder, const Message *message, GError **error)
{
    const char *kind = kind_name(message->kind);
    builder->message = message;
    if (message_is_waiting(message))
        tell(builder, (Line){message->due_at, "due", kind, .reason = message->waiting_for});
    else if (message->state != STATE_SKIPPED && message->attempts > 0)
        return history_attempts(store, message, tell_attempt, builder, error) &&
               history_receipts(store, message, tell_receipt, builder, error);
    else if (message->state != STATE_SKIPPED)
        tell(builder,
             (Line){message->due_at, state_name(message->state), kind, .reason = message->reason});
    else if (!reason_is(message->reason, CLASS_GAVE_WAY))
        tell(builder, (Line){message->due_at, "not_sent", kind, .reason = message->reason});
    return true;
}

bool story_list(Store *store, const Appointment *appointment, const Hidden *hidden, RowSink sink,
                GError **error)
{
    Builder builder = {.appointment = appointment, .sink = sink};
    if (!history_events(store, appointment, tell_event, &builder, error))
        return false;
    for (guint i = 0; i < appointment->messages->len; i++)
        if (!tell_message(store, &builder, appointment->messages->pdata[i], error))
            return false;
    for (guint i = 0; i < appointment->calls->len; i++) {
        const PhoneCall *call = appointment->calls->pdata[i];
        tell(&builder, (Line){call->at, "called", phone_call_traits(call->outcome)->name,
                              .text = call->note, .by = call->by});
    }
    const ReplyFilter filter = {.tenant_id = appointment->tenant->id,
                                .appointment = appointment,
                                .all = true,
                                .hidden = hidden};
    g_autoptr(GPtrArray) replies = replies_read(store, filter, error);
    for (guint i = 0; replies != NULL && i < replies->len; i++) {
        const Reply *reply = replies->pdata[i];
        tell(&builder, (Line){reply->received_at, "replied", reply_outcome_name(reply->outcome),
                              .to = reply->phone, .text = reply->text});
    }
    return replies != NULL;
}
