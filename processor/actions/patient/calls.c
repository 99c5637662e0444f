/* A person has rung a patient about a visit. */
#include "processor/actions/action.h"
#include "processor/actions/contact/hidden_sharers.h"
#include "processor/rules/appointment/shown_news.h"
#include "processor/rules/appointment/told.h"
#include "processor/rules/attendance/follow_up.h"
#include "processor/rules/patient/noted.h"
#include "processor/store/access/audit.h"
#include "processor/transactions/patient/take_note.h"
#include "processor/views/patient/number_sharers.h"
#include "processor/views/tenant/typed.h"

#include <stdio.h>

static bool read_correction(const char *named, const NoteKind **kind, GError **error)
{
    *kind = note_kind_parse_outcome(named, NULL);
    g_autofree char *known = note_kind_outcomes(true);
    return (*kind != NULL && (*kind)->bars_texts != REASON_NONE) ||
           fail(error, ERROR_INVALID,
                "corrects: must be one of %s; any other call is overruled by the next", known);
}

static bool read_number(const Act *act, const Appointment *visit, Note *call, GError **error)
{
    /* A row shows a mistyped number as it is stored. */
    if (text_equal(act_text(act, "rang"), visit->facts.phone))
        return true;
    Phone rung;
    if (!typed_number(act->args, "rang", visit->tenant, &rung, error))
        return false;
    if (rung.text[0] != '\0')
        text_replace(&call->phone, rung.text);
    return true;
}

/* A patient who means to come to a visit that is off has not been told. */
static bool check_promise(const Appointment *visit, const Note *call, GError **error)
{
    bool is_for_its_day = call->kind->hides == HIDES_UNTIL_PROMISE && call->start > call->at &&
                          call->day == calendar_wall_midnight(visit->tenant->zone, call->start);
    return !is_for_its_day || call->said == TELLS_TIME ||
           fail(error, ERROR_INVALID,
                "this visit is not on for that day; tell the patient so, and record that they were "
                "told or the day on which they will come instead");
}

static Note *read_call(const Act *act, const Appointment *visit, GError **error)
{
    const char *outcome = act_text(act, "outcome");
    const char *corrects = act_text(act, "corrects");
    const char *on = act_text(act, "on");
    const char *text = act_text(act, "note");
    if (outcome == NULL && corrects == NULL &&
        args_required_flag(act->args, "outcome", error) == NULL)
        return NULL;
    const NoteKind *kind =
        outcome != NULL ? note_kind_parse_outcome(outcome, error) : note_kind_named("correction");
    g_autoptr(Note) call = take_note_begin(act->store, visit, kind);
    if (kind == NULL || (corrects != NULL && !read_correction(corrects, &call->corrects, error)))
        return NULL;
    if (!shown_news_read(visit, act_text(act, "shown"), call, error) ||
        !read_number(act, visit, call, error))
        return NULL;
    if (on != NULL && !calendar_parse_date(on, &call->day, error)) {
        g_prefix_error(error, "on: ");
        return NULL;
    }
    g_autofree char *one_line = text != NULL ? text_printable(text) : NULL;
    call->text = text != NULL ? text_trimmed(one_line) : NULL;
    return note_check(call, calendar_wall_midnight(visit->tenant->zone, call->at), error) &&
                   check_promise(visit, call, error)
               ? g_steal_pointer(&call)
               : NULL;
}

static void say_standing(Act *act, const Appointment *visit)
{
    Instant until = follow_up_hidden_until(visit);
    const Note *bar = noted_barring_call(visit);
    const char *barred_by = bar != NULL ? bar->kind->name : NULL;
    json_put(act->answer, "settled", as_bool(until == INSTANT_MAX));
    json_put(act->answer, "hiddenUntil", as_time(until != INSTANT_MAX ? until : NEVER));
    json_put(act->answer, "barredBy", as_text(barred_by));
    if (barred_by != NULL)
        act_say(act, "No text goes, because %s. If that is a mistake, record --corrects %s.",
                reason_in_words(bar->kind->bars_texts), barred_by);
    else if (until == INSTANT_MAX)
        act_say(act, "The patient is off the overdue list. If that was a slip, record the right "
                     "outcome.");
    else if (until > instant_now() && appointment_start(visit) <= instant_now())
        act_say(act, "The patient is off the overdue list until %s.",
                zone_format(visit->tenant->zone, until).text);
}

static void say_if_outdated(Act *act, const Appointment *visit, const Note *call)
{
    bool is_outdated = call->kind->tells && !told_call_is_true(visit, call);
    json_put(act->answer, "outdated", as_bool(is_outdated));
    if (is_outdated)
        act_say(act, "The visit has changed since, so the patient has yet to hear how it stands.");
}

static bool finds_number_wrong(const Note *call)
{
    return call->kind->bars == BARS_THE_NUMBER && call->phone != NULL;
}

/* A number that is wrong for one patient may be right for another, so a person must say. */
static bool name_others(Act *act, const Note *call, GError **error)
{
    RowSink rows = json_put_rows(act->answer, "others");
    if (!finds_number_wrong(call))
        return true;
    g_autoptr(NumberSharers) others =
        number_sharers_find(act->store, act->tenant_id, act->hidden, call->phone, error);
    if (others == NULL || others->patients->len == 0)
        return others != NULL;
    g_autofree char *names = number_sharers_list(others, rows);
    act_say(act, "Other patients have that number, and still get texts: %s.", names);
    act_say(act,
            "Is it wrong for them too? If so, run: clinicwire phones wrong --tenant %s --phone %s",
            act->tenant_id, call->phone);
    return true;
}

static bool record(Act *act, GError **error)
{
    Appointment *visit = NULL;
    g_autoptr(Appointments) visits = patient_visits_lock(act->store, act_visit(act), &visit, error);
    g_autoptr(Note) call = visits != NULL ? read_call(act, visit, error) : NULL;
    if (call == NULL)
        return false;
    if (call->corrects != NULL && !noted_has_bar(visit, call->corrects)) {
        act_say(act, "No \"%s\" stands for this visit, so there is none to correct.",
                call->corrects->words);
        call->corrects = NULL;
    }
    const Note *last = noted_last_on(visit);
    /* The same call again is no double click if a text has told the patient otherwise since. */
    bool repeats =
        note_repeats(call, last) && (!call->kind->tells || told_of(visit).last.by == HEARD_BY_CALL);
    act->is_idle = repeats || (!call->kind->is_call && call->corrects == NULL);
    if (!act->is_idle && !take_note(act->store, visits, visit, call, error))
        return false;
    if (!act->is_idle && finds_number_wrong(call) &&
        !hidden_sharers_stop(act, call->phone, call->at, error))
        return false;
    const Note *kept = repeats ? last : act->is_idle ? NULL : call;
    json_put(act->answer, "noteId", as_text(kept != NULL ? kept->id.text : NULL));
    if (kept != NULL)
        act_say(act, "Recorded.");
    say_if_outdated(act, visit, call);
    say_standing(act, visit);
    return name_others(act, call, error);
}

static const Note *find_note(const Appointment *visit, const char *id)
{
    for (guint i = visit->notes->len; i > 0; i--) {
        const Note *note = visit->notes->pdata[i - 1];
        if (noted_is_on(note, visit) &&
            (id != NULL ? text_equal(note->id.text, id) : note->kind->is_call))
            return note;
    }
    return NULL;
}

static bool undo(Act *act, GError **error)
{
    Appointment *visit = NULL;
    g_autoptr(Appointments) visits = patient_visits_lock(act->store, act_visit(act), &visit, error);
    if (visits == NULL)
        return false;
    const char *id = act_text(act, "note-id");
    const Note *note = find_note(visit, id);
    g_autofree char *actor = audit_actor(act->store);
    act->is_idle = note == NULL && id != NULL;
    if (act->is_idle)
        return true;
    if (note == NULL || !text_equal(note->by, actor))
        return fail(error, ERROR_INVALID,
                    "that call is not yours; record another, or a correction");
    return (!finds_number_wrong(note) || hidden_sharers_resume(act, note, error)) &&
           take_note_back(act->store, visit, note, error);
}

static void print_outcomes(void)
{
    g_autofree char *outcomes = note_kind_outcomes(false);
    g_autofree char *barring = note_kind_outcomes(true);
    printf("\nOutcomes:\n  %s\nThese stop texts until --corrects names them:\n  %s\n", outcomes,
           barring);
}

const Action CALL_ACTIONS[] = {
    {"call", ROLE_DESK, SCOPE_ONE, .route = "calls",
     .summary =
         "Record what came of ringing a patient, or correct a call that stopped their texts.",
     .example = "call 6f1d2c3a --tenant hospital-nairobi --outcome will_come --on 2027-03-15",
     PARAMETERS(
         VISIT, TENANT("The clinic"),
         {"outcome", "OUTCOME", OPTIONAL, "What the patient said; needed unless it corrects"},
         {"on", "DATE", OPTIONAL, "When they will come, or when to call again"},
         {"note", "TEXT", OPTIONAL, "For colleagues"},
         {"shown", "WORD", OPTIONAL, "The `shown` of the row from which they were told"},
         {"rang", "NUMBER", OPTIONAL,
          "The number that was rung, if the visit may have another by now"},
         {"corrects", "OUTCOME", OPTIONAL, "An earlier outcome that was a mistake"}),
     .print_more_help = print_outcomes, .run = record},
    {"call undone", ROLE_DESK, SCOPE_ONE, .route = "calls/undo",
     .summary = "Take back one's own call or correction.",
     PARAMETERS(VISIT,
                {"note-id", "ID", OPTIONAL, "As `calls` gave it; otherwise the visit's last call"}),
     .run = undo},
    {0},
};
