#include "processor/views/appointment/timeline.h"

#include "common/base/text.h"
#include "common/protocol/status_group.h"
#include "processor/rules/appointment/visit_time.h"
#include "processor/rules/patient/noted.h"
#include "processor/store/appointment/history.h"
#include "processor/store/replies/replies.h"

#include <inttypes.h>

/* One thing that happened, in parts. */
typedef struct {
    Instant at;
    const char *what;   /* NULL leaves it out of the story */
    const char *kind;   /* of a message; or the outcome of a call or a reply */
    const char *status; /* what an event's status means, if that is known */
    Reason reason;
    Instant start;
    const char *to;
    const char *text; /* for an event, its status */
    const char *by;
    int depth; /* 1 for a message's attempts and receipts */
} Line;

typedef struct {
    const Appointment *appointment;
    TimelineSinks sinks;
    const char *section;
    bool is_booked;
    Instant start;      /* as the events so far have left it */
    const char *status; /* interned */
    const Message *message;
} Builder;

TimeText timeline_local_time(const Appointment *appointment, Instant at)
{
    return at != NEVER ? zone_format(appointment->tenant->zone, at) : (TimeText){"no date"};
}

static void tell(const Builder *builder, Line line, const GString *sentence)
{
    TimeText time = timeline_local_time(builder->appointment, line.at);
    TimeText start = visit_time_format(builder->appointment, line.start);
    SINK_ROW(builder->sinks.sentences, {"section", as_text(builder->section)},
             {"depth", as_int(line.depth)}, {"at", as_time(line.at)},
             {"localTime", as_text(time.text)}, {"text", as_text(sentence->str)});
    if (line.what != NULL && builder->sinks.story.add != NULL)
        SINK_ROW(builder->sinks.story, {"at", as_time(line.at)}, {"localTime", as_text(time.text)},
                 {"what", as_text(line.what)}, {"kind", as_text(line.kind)},
                 {"reason", as_text(reason_name(line.reason))},
                 {"localStart", as_text(line.start != NEVER ? start.text : NULL)},
                 {"status", as_text(line.status)}, {"to", as_text(line.to)},
                 {"text", as_text(line.text)}, {"by", as_text(line.by)});
}

static bool has_moved(const Builder *builder, Instant start)
{
    const Appointment *visit = builder->appointment;
    Zone *zone = visit->tenant->zone;
    return visit_time_is_day_only(visit)
               ? calendar_wall_midnight(zone, start) != calendar_wall_midnight(zone, builder->start)
               : start != builder->start;
}

static const char *const STATUS_WORDS[STATUS_UNFAMILIAR + 1] = {
    [STATUS_UPCOMING] = "booked",       [STATUS_REQUESTED] = "requested",
    [STATUS_WAITLISTED] = "waitlisted", [STATUS_ARRIVED] = "arrived",
    [STATUS_COMPLETED] = "completed",   [STATUS_MISSED] = "missed",
    [STATUS_CANCELLED] = "cancelled",
};

/* OpenMRS has no status for a return date. The agent completes one whose patient came early. */
static const char *what_status_says(const Appointment *visit, StatusGroup status)
{
    bool is_return_date = facts_kind_is(&visit->facts, RETURN_DATE);
    if (status == STATUS_COMPLETED && is_return_date)
        return "came_early";
    return status == STATUS_UPCOMING && is_return_date ? "due_again" : "status";
}

static const char *what_changed(const Builder *builder, const PastEvent *event)
{
    if (event->type == EVENT_VOIDED)
        return "removed";
    if (event->type == EVENT_CANCELLED)
        return "cancelled";
    if (!builder->is_booked)
        return "booked";
    if (event->start != NEVER && has_moved(builder, event->start))
        return "moved";
    if (event->status == NULL || text_equal(event->status, builder->status))
        return "edited";
    return what_status_says(builder->appointment, status_group_of(event->status));
}

static void tell_event(const PastEvent *event, void *context)
{
    Builder *builder = context;
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%s, for %s, %s", event_type_name(event->type),
                    visit_time_format(builder->appointment, event->start).text,
                    event->status != NULL ? event->status : "no status");
    if (!event->applied)
        g_string_append(text, " (ignored: a newer event had come first)");
    if (event->repeats > 0)
        g_string_append_printf(text, "; repeated %" PRId64 " times, and ignored", event->repeats);
    const char *what = event->applied ? what_changed(builder, event) : NULL;
    if (text_equal(what, "came_early"))
        g_string_append(text, " (the patient came early, and a newer form replaced this date)");
    const char *status =
        event->status != NULL ? STATUS_WORDS[status_group_of(event->status)] : NULL;
    tell(builder,
         (Line){event->received_at, what, .status = status, .start = event->start,
                .text = event->status},
         text);
    if (!event->applied)
        return;
    builder->is_booked = true;
    builder->start = event->start != NEVER ? event->start : builder->start;
    builder->status = event->status != NULL ? g_intern_string(event->status) : builder->status;
}

/* The story then has its last attempt and its delivery, in place of the message itself. */
static bool has_left(const Message *message)
{
    return !message_is_waiting(message) && message->state != STATE_SKIPPED && message->attempts > 0;
}

static void tell_attempt(const PastAttempt *attempt, void *context)
{
    const Builder *builder = context;
    const Message *message = builder->message;
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "attempt %" PRId64 " through %s: %s (%s)", attempt->number,
                    attempt->provider,
                    attempt->outcome != NULL ? attempt->outcome : "no outcome yet",
                    attempt->detail != NULL ? attempt->detail : "it is under way");
    /* The visit may have been another patient's then. */
    bool is_theirs =
        addressees_is_same_patient(&builder->appointment->addressees, message->addressee);
    const char *to = is_theirs ? attempt->to : NULL;
    const char *words = is_theirs ? attempt->text : NULL;
    if (words != NULL)
        g_string_append_printf(text, ", to %s: %s", to, words);

    const StaffAnswer *answer = appointment_answer(builder->appointment, message);
    bool is_elsewhere =
        message->went_astray || !appointment_addresses(builder->appointment, message);
    bool is_last = has_left(message) && attempt->number == message->attempts;
    const char *state = state_name(message->state == STATE_DELIVERED ? STATE_SENT : message->state);
    tell(builder,
         (Line){attempt->started_at, is_last ? state : NULL, kind_name(message->kind),
                .reason = is_elsewhere ? REASON_READDRESSED : message->reason, .to = to,
                .text = words, .by = answer != NULL ? answer->by : NULL, .depth = 1},
         text);
}

static void tell_receipt(const PastReceipt *receipt, void *context)
{
    const Builder *builder = context;
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "receipt: %s", receipt_name(receipt->status));
    if (receipt->detail != NULL)
        g_string_append_printf(text, " (%s)", receipt->detail);
    bool is_delivery = has_left(builder->message) && receipt->status == RECEIPT_DELIVERED;
    tell(builder,
         (Line){receipt->received_at, is_delivery ? "delivered" : NULL,
                kind_name(builder->message->kind), .depth = 1},
         text);
}

static const char *what_became_of(const Message *message)
{
    if (message_is_waiting(message))
        return "due";
    if (message->state == STATE_SKIPPED)
        return reason_is(message->reason, CLASS_GAVE_WAY) ? NULL : "not_sent";
    return has_left(message) ? NULL : state_name(message->state);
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
    Reason reason = message_is_waiting(message) ? message->waiting_for : message->reason;
    tell(builder,
         (Line){was_tried ? message->attempted_at : message->due_at, what_became_of(message),
                kind_name(message->kind), .reason = reason},
         text);
}

static void tell_reply(const Builder *builder, const Reply *reply)
{
    if (reply->appointment_id.text[0] != '\0' &&
        !addressees_is_same_patient(&builder->appointment->addressees, reply->addressee))
        return;
    const char *outcome = reply_outcome_name(reply->outcome);
    g_autoptr(GString) text = g_string_new("the patient replied");
    if (reply->text != NULL)
        g_string_append_printf(text, " \"%s\"", reply->text);
    g_string_append_printf(text, ": %s (%s)", reply_outcome_in_words(reply->outcome), outcome);
    if (reply->detail != NULL)
        g_string_append_printf(text, "; %s", reply->detail);
    tell(builder,
         (Line){reply->received_at, "replied", outcome, .to = reply->phone, .text = reply->text},
         text);
}

static void tell_note(const Builder *builder, const Note *note)
{
    const Appointment *visit = builder->appointment;
    bool is_own = noted_shows_words(note, visit);
    if (!is_own && !noted_covers(note, visit) && !(note->kind->is_call && noted_bars(note, visit)))
        return;
    Line line = {note->at, .by = is_own ? note->by : NULL, .text = is_own ? note->text : NULL};
    g_autoptr(GString) text = g_string_new(NULL);
    if (is_own && note->corrects != NULL && note->corrects->is_call) {
        g_string_printf(text, "\"%s\" was a mistake (%s)", note->corrects->words, note->by);
        Line correction = {note->at, "corrected", note->corrects->name, .by = line.by};
        correction.text = note->kind->is_call ? NULL : line.text;
        if (correction.text != NULL)
            g_string_append_printf(text, ": %s", correction.text);
        tell(builder, correction, text);
    }
    if (!note->kind->is_call)
        return;
    g_string_assign(text, note->kind->words);
    if (note->day != NEVER)
        g_string_append_printf(text, " on %s", day_format(note->day).text);
    if (line.by != NULL)
        g_string_append_printf(text, " (%s)", line.by);
    if (line.text != NULL)
        g_string_append_printf(text, ": %s", line.text);
    if (note_is_lifted(note))
        g_string_append(text, " [since corrected]");
    line.what = note_is_lifted(note) ? "called_in_error" : "called";
    line.kind = note->kind->name;
    tell(builder, line, text);
}

static int by_due_time(const void *a, const void *b)
{
    Instant first = (*(const Message *const *)a)->due_at;
    Instant second = (*(const Message *const *)b)->due_at;
    return (first > second) - (first < second);
}

static bool tell_messages(Builder *builder, Store *store, bool answers, GError **error)
{
    const GPtrArray *all = builder->appointment->messages;
    g_autoptr(GPtrArray) messages = text_slice(all, 0, all->len);
    g_ptr_array_sort(messages, by_due_time);
    for (guint i = 0; i < messages->len; i++) {
        builder->message = messages->pdata[i];
        if (kind_traits(builder->message->kind)->is_answer != answers)
            continue;
        tell_message(builder, builder->message);
        if (!history_attempts(store, builder->message, tell_attempt, builder, error) ||
            !history_receipts(store, builder->message, tell_receipt, builder, error))
            return false;
    }
    return true;
}

bool timeline_list(Store *store, const Appointment *appointment, const Hidden *hidden,
                   TimelineSinks sinks, GError **error)
{
    Builder builder = {appointment, sinks, .section = "Events"};
    if (!history_events(store, appointment, tell_event, &builder, error))
        return false;

    builder.section = "Messages";
    if (!tell_messages(&builder, store, false, error))
        return false;

    builder.section = "Calls";
    for (guint i = 0; i < appointment->notes->len; i++)
        tell_note(&builder, appointment->notes->pdata[i]);

    builder.section = "Replies";
    const ReplyFilter filter = {.tenant_id = appointment->tenant->id,
                                .appointment = appointment,
                                .all = true,
                                .hidden = hidden};
    g_autoptr(GPtrArray) replies = replies_read(store, filter, error);
    if (replies == NULL)
        return false;
    for (guint i = replies->len; i > 0; i--)
        tell_reply(&builder, replies->pdata[i - 1]);

    /* A page keeps this order within a second, and an answer often goes in its reply's second. */
    builder.section = "Answers";
    return tell_messages(&builder, store, true, error);
}
