#include "processor/rules/appointment/told.h"

#include "common/base/text.h"
#include "processor/rules/appointment/eligibility.h"
#include "processor/rules/appointment/former_patient.h"
#include "processor/rules/appointment/visit_time.h"
#include "processor/rules/patient/noted.h"
#include "processor/rules/plan/timing.h"

Tells told_truth(const Appointment *appointment)
{
    Reason off = eligibility_of_appointment(appointment);
    if (off != REASON_NONE)
        return reason_is(off, CLASS_ARRIVED) ? TELLS_TIME : TELLS_IT_IS_OFF;
    const Tenant *tenant = appointment->tenant;
    Period pause =
        calendar_pause_around(&tenant->pause_dates, tenant->zone, appointment_start(appointment));
    return pause.until != NEVER ? TELLS_DAY_IS_CLOSED : TELLS_TIME;
}

bool told_wrong_manner(const Appointment *appointment, const Heard *heard)
{
    return heard->tells == TELLS_TIME && heard->remote != visit_time_is_remote(appointment);
}

static bool agrees(const Appointment *appointment, Tells truth, const Heard *heard)
{
    if (heard->tells != truth || told_wrong_manner(appointment, heard))
        return false;
    if (truth == TELLS_DAY_IS_CLOSED)
        return heard->wall / DAY ==
               zone_to_wall(appointment->tenant->zone, appointment_start(appointment)) / DAY;
    return truth == TELLS_IT_IS_OFF || timing_names_wall(appointment, heard->wall);
}

bool told_is_true(const Appointment *appointment, const Heard *heard)
{
    return agrees(appointment, told_truth(appointment), heard);
}

static Instant expected_until(const Appointment *appointment, const Message *message)
{
    /* A confirmation expires before the start, and a day's start is its midnight. */
    Instant until = MAX(message->start, message->expires_at);
    bool has_no_time = timing_is_day_alone(message->wall) || visit_time_is_day_only(appointment);
    return has_no_time ? MAX(until, visit_time_due_by_start(appointment, message->start)) : until;
}

Heard told_by_message(const Appointment *appointment, const Message *message)
{
    Zone *zone = appointment->tenant->zone;
    Heard heard = {
        .tells = message_tells(message),
        .id = message->id,
        .at = message->attempted_at,
        .start = message->start,
        .wall = message->wall,
        .until = expected_until(appointment, message),
        .addressee = message->addressee,
        .remote = message->says_remote,
        .arrived = message->state != STATE_UNKNOWN && message->state != STATE_SENDING &&
                   !message->went_astray && !message_is_implied(message),
    };
    /* Nobody reads its words for us, so one that was made on a closed day may say that it is. */
    const Announcement *announcement = appointment_announcement(appointment, message);
    if (announcement != NULL && announcement->day_was_closed) {
        heard.tells = TELLS_DAY_IS_CLOSED;
        heard.by = HEARD_BY_ANNOUNCEMENT;
        heard.wall = zone_to_wall(zone, message->start);
        heard.arrived = heard.arrived && announcement->says_closed;
    }
    return heard;
}

static void add_texts(GArray *all, const Appointment *appointment)
{
    g_autoptr(GPtrArray) messages = appointment_all_messages(appointment);
    for (guint i = 0; i < messages->len; i++) {
        const Message *message = messages->pdata[i];
        if (!message_was_told(message) ||
            !addressees_is_same_patient(&appointment->addressees, message->addressee))
            continue;
        Heard heard = told_by_message(appointment, message);
        if (heard.tells != TELLS_NOTHING)
            g_array_append_val(all, heard);
    }
}

static Heard heard_in_person(const Appointment *appointment, Tells tells, Instant start, Instant at)
{
    return (Heard){
        .tells = tells,
        .by = HEARD_BY_CALL,
        .at = at,
        .start = timing_as_spoken(appointment, start),
        .wall = start != NEVER ? zone_to_wall(appointment->tenant->zone, start) : NEVER,
        .until = visit_time_due_by_start(appointment, start),
        .addressee = appointment->addressees.current,
        .remote = visit_time_is_remote(appointment),
        .arrived = true,
    };
}

static Heard told_by_call(const Appointment *appointment, const Note *call)
{
    Heard heard = heard_in_person(appointment, call->said, call->start, call->at);
    heard.id = call->id;
    heard.remote = call->said_remote;
    heard.arrived = !noted_went_astray(call, appointment);
    /* 0.2.0 did not keep whether the visit was then on, so any text outranks its calls. */
    if (call->said == TELLS_NOTHING) {
        heard.tells = TELLS_TIME;
        heard.at = NEVER;
    }
    return heard;
}

/* On it, on one that it replaces, or while it was somebody else's. */
static bool is_about(const Note *call, const Appointment *appointment)
{
    const char *id = call->appointment_id.text;
    for (guint i = 0; i < appointment->predecessors->len; i++)
        if (text_equal(id, g_array_index(appointment->predecessors, Id, i).text))
            return true;
    return text_equal(id, appointment->id.text) ||
           (appointment->addressees.highest > 0 &&
            text_equal(id, former_patient_id(appointment).text));
}

static void add_calls(GArray *all, const Appointment *appointment)
{
    for (guint i = 0; i < appointment->notes->len; i++) {
        const Note *note = appointment->notes->pdata[i];
        if (!note->kind->tells || !is_about(note, appointment))
            continue;
        Heard heard = told_by_call(appointment, note);
        g_array_append_val(all, heard);
    }
}

/* A former patient's appointment is made from the start that they expected. */
static void add_expectation(GArray *all, const Appointment *appointment)
{
    if (appointment->given_away_at == NEVER)
        return;
    Heard heard = heard_in_person(appointment, TELLS_TIME, appointment_start(appointment),
                                  appointment->given_away_at);
    g_array_append_val(all, heard);
}

static int oldest_first(const void *a, const void *b)
{
    Instant first = ((const Heard *)a)->at;
    Instant second = ((const Heard *)b)->at;
    return (first > second) - (first < second);
}

/* A text to an earlier number, or to a patient who takes no texts, may have told them nothing. */
static bool surely_reached(const Appointment *appointment, const Heard *heard)
{
    return heard->arrived &&
           (heard->by == HEARD_BY_CALL ||
            (heard->addressee == appointment->addressees.current &&
             !reason_is(eligibility_of_patient(appointment), CLASS_TAKES_NO_TEXTS)));
}

static bool replaces(const Appointment *appointment, const Heard *later, const Heard *earlier)
{
    /* News of one closed day does not stop a patient who expects another day. */
    if (later->by == HEARD_BY_ANNOUNCEMENT && later->wall / DAY != earlier->wall / DAY)
        return false;
    /* The cancellation of an earlier date leaves them knowing that the new one is closed. */
    if (later->tells == TELLS_IT_IS_OFF && earlier->tells == TELLS_DAY_IS_CLOSED)
        return false;
    bool went_the_same_way = earlier->by != HEARD_BY_CALL && earlier->addressee == later->addressee;
    return (later->arrived && went_the_same_way) || surely_reached(appointment, later);
}

static bool still_stands(const Appointment *appointment, const GArray *all, guint index)
{
    for (guint i = index + 1; i < all->len; i++)
        if (replaces(appointment, &g_array_index(all, Heard, i), &g_array_index(all, Heard, index)))
            return false;
    return true;
}

static bool asked_to_cancel(const Appointment *appointment, const Heard *heard)
{
    Instant start = appointment->cancel_start;
    if (start == NEVER)
        return false;
    if (start == appointment_start(appointment))
        return timing_names_wall(appointment, heard->wall);
    Duration unit = timing_is_day_alone(heard->wall) ? DAY : MINUTE;
    return heard->wall / unit == zone_to_wall(appointment->tenant->zone, start) / unit;
}

/* Until when believing it could make them travel for nothing, or miss the visit. */
static Instant misleads_until(const Appointment *appointment, Tells truth, const Heard *untrue)
{
    Reason off = eligibility_of_appointment(appointment);
    if (appointment->retention_stage != RETAIN_ALL || reason_is(off, CLASS_ARRIVED))
        return NEVER;
    bool would_set_out = untrue->tells == TELLS_TIME && !asked_to_cancel(appointment, untrue);
    return MAX(would_set_out ? untrue->until : NEVER,
               truth == TELLS_TIME ? visit_time_due_by(appointment) : NEVER);
}

/* What went to an earlier number counts only while nothing has gone to the present one. */
static void note_as_last(const Appointment *appointment, Heard *last, const Heard *heard)
{
    int64_t current = appointment->addressees.current;
    if (last->tells == TELLS_NOTHING || last->addressee != current || heard->addressee == current)
        *last = *heard;
}

Told told_of(const Appointment *appointment)
{
    g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(Heard));
    add_expectation(all, appointment);
    add_texts(all, appointment);
    add_calls(all, appointment);
    g_array_sort(all, oldest_first);

    Told told = {.truth = told_truth(appointment)};
    for (guint i = 0; i < all->len; i++) {
        const Heard *heard = &g_array_index(all, Heard, i);
        note_as_last(appointment, &told.last, heard);
        if (heard->by != HEARD_BY_ANNOUNCEMENT)
            note_as_last(appointment, &told.last_of_visit, heard);
        if (agrees(appointment, told.truth, heard)) {
            told.has_truth = told.has_truth || (still_stands(appointment, all, i) &&
                                                surely_reached(appointment, heard));
            continue;
        }
        told.contradicted_at = heard->at;
        Instant until = misleads_until(appointment, told.truth, heard);
        if (until != NEVER && until >= told.misled_until && still_stands(appointment, all, i)) {
            told.untrue = *heard;
            told.misled_until = until;
        }
    }
    return told;
}

bool told_call_is_true(const Appointment *appointment, const Note *call)
{
    Heard heard = told_by_call(appointment, call);
    return told_is_true(appointment, &heard);
}

bool told_knows_better(const Appointment *appointment)
{
    for (guint i = appointment->notes->len; i > 0; i--) {
        const Note *call = appointment->notes->pdata[i - 1];
        if (call->kind->tells && noted_is_on(call, appointment))
            return call->precedence > appointment->precedence &&
                   !told_call_is_true(appointment, call);
    }
    return false;
}
