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
} Telling;

static void tell(const Telling *telling, Line line)
{
    const Appointment *appointment = telling->appointment;
    TimeText start = timeline_local_time(appointment, line.start);
    SINK_ROW(telling->sink, {"at", as_time(line.at)},
             {"localTime", as_text(timeline_local_time(appointment, line.at).text)},
             {"what", as_text(line.what)}, {"kind", as_text(line.kind)},
             {"reason", as_text(reason_name(line.reason))},
             {"localStart", as_text(line.start != NEVER ? start.text : NULL)},
             {"to", as_text(line.to)}, {"text", as_text(line.text)}, {"by", as_text(line.by)});
}

static const char *what_changed(const Telling *telling, const PastEvent *event)
{
    if (event->type == EVENT_VOIDED)
        return "removed";
    if (event->type == EVENT_CANCELLED)
        return "cancelled";
    if (!telling->is_booked)
        return "booked";
    if (event->start != NEVER && event->start != telling->start)
        return "moved";
    return event->status != NULL && !text_equal(event->status, telling->status) ? "status"
                                                                                : "edited";
}

static void tell_event(const PastEvent *event, void *context)
{
    Telling *telling = context;
    if (!event->applied)
        return;
    tell(telling, (Line){event->received_at, what_changed(telling, event), .start = event->start,
                         .text = event->status});
    telling->is_booked = true;
    telling->start = event->start != NEVER ? event->start : telling->start;
    telling->status = event->status != NULL ? g_intern_string(event->status) : telling->status;
}

static void tell_attempt(const PastAttempt *attempt, void *context)
{
    const Telling *telling = context;
    const Message *message = telling->message;
    const StaffAnswer *answer = appointment_answer(telling->appointment, message);
    bool is_elsewhere =
        message->went_astray || !appointment_addresses(telling->appointment, message);
    if (attempt->number != message->attempts)
        return;
    tell(telling,
         (Line){attempt->started_at,
                state_name(message->state == STATE_DELIVERED ? STATE_SENT : message->state),
                kind_name(message->kind), is_elsewhere ? REASON_READDRESSED : message->reason,
                .to = attempt->to, .text = attempt->text,
                .by = answer != NULL ? answer->by : NULL});
}

static void tell_receipt(const PastReceipt *receipt, void *context)
{
    const Telling *telling = context;
    if (receipt->status == RECEIPT_DELIVERED)
        tell(telling,
             (Line){receipt->received_at, "delivered", .kind = kind_name(telling->message->kind)});
}

static bool tell_message(Store *store, Telling *telling, const Message *message, GError **error)
{
    const char *kind = kind_name(message->kind);
    telling->message = message;
    if (message_is_waiting(message))
        tell(telling, (Line){message->due_at, "due", kind, .reason = message->waiting_for});
    else if (message->state != STATE_SKIPPED && message->attempts > 0)
        return history_attempts(store, message, tell_attempt, telling, error) &&
               history_receipts(store, message, tell_receipt, telling, error);
    else if (message->state != STATE_SKIPPED)
        tell(telling,
             (Line){message->due_at, state_name(message->state), kind, .reason = message->reason});
    else if (!message_gave_way(message))
        tell(telling, (Line){message->due_at, "not_sent", kind, .reason = message->reason});
    return true;
}

bool story_list(Store *store, const Appointment *appointment, const Hidden *hidden, RowSink sink,
                GError **error)
{
    Telling telling = {.appointment = appointment, .sink = sink};
    if (!history_events(store, appointment, tell_event, &telling, error))
        return false;
    for (guint i = 0; i < appointment->messages->len; i++)
        if (!tell_message(store, &telling, appointment->messages->pdata[i], error))
            return false;
    for (guint i = 0; i < appointment->calls->len; i++) {
        const PhoneCall *call = appointment->calls->pdata[i];
        tell(&telling, (Line){call->at, "called", phone_call_traits(call->outcome)->name,
                              .text = call->note, .by = call->by});
    }
    const ReplyFilter filter = {.tenant_id = appointment->tenant->id,
                                .appointment = appointment,
                                .all = true,
                                .hidden = hidden};
    g_autoptr(GPtrArray) replies = replies_read(store, filter, error);
    for (guint i = 0; replies != NULL && i < replies->len; i++) {
        const Reply *reply = replies->pdata[i];
        tell(&telling, (Line){reply->received_at, "replied", reply_outcome_name(reply->outcome),
                              .to = reply->phone, .text = reply->text});
    }
    return replies != NULL;
}
