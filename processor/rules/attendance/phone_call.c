#include "processor/rules/attendance/phone_call.h"

#include "common/base/text.h"

#define FURTHEST_DAY (90 * DAY)
#define REPEAT_WINDOW MINUTE

static const CallTraits OUTCOMES[CALL_OUTCOME_COUNT] = {
    [CALL_WILL_COME] = {"will_come", "will come", .may_bring_back = true},
    [CALL_NO_ANSWER] = {"no_answer", "no answer", .may_bring_back = false},
    [CALL_LATER] = {"call_later", "call later", .may_bring_back = true},
    [CALL_WRONG_NUMBER] = {"wrong_number", "wrong number", .bars_texts = REASON_WRONG_NUMBER},
    [CALL_ALREADY_CAME] = {"already_came", "already came", .settles = true},
    [CALL_TRANSFERRED] = {"transferred", "transferred", .settles = true},
    [CALL_DECLINED] = {"declined", "declined", .may_bring_back = true, .settles = true},
    [CALL_DIED] = {"died", "died", .settles = true, .bars_texts = REASON_DECEASED},
    [CALL_TOLD] = {"told", "was told", .may_bring_back = true},
};

const CallTraits *phone_call_traits(CallOutcome outcome)
{
    return &OUTCOMES[outcome];
}

bool call_outcome_parse(const char *text, CallOutcome *outcome, GError **error)
{
    g_autofree char *name = g_strdelimit(g_strstrip(g_ascii_strdown(text, -1)), " -", '_');
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (*outcome = 0; *outcome < CALL_OUTCOME_COUNT; (*outcome)++) {
        if (text_equal(OUTCOMES[*outcome].name, name))
            return true;
        g_ptr_array_add(names, (char *)OUTCOMES[*outcome].name);
    }
    g_autofree char *known = text_join(names, ", ");
    return fail(error, ERROR_INVALID, "outcome: must be one of %s", known);
}

bool phone_call_check(const PhoneCall *call, Instant today, GError **error)
{
    if (call->note != NULL && g_utf8_strlen(call->note, -1) > CALL_NOTE_LIMIT)
        return fail(error, ERROR_INVALID, "note: longer than %d characters", CALL_NOTE_LIMIT);
    if (call->day == NEVER)
        return call->outcome != CALL_WILL_COME ||
               fail(error, ERROR_INVALID, "on: give the day on which the patient will come");
    if (call->outcome != CALL_WILL_COME && call->outcome != CALL_LATER)
        return fail(error, ERROR_INVALID, "on: only will_come and call_later take a day");
    return (call->day >= today && call->day <= today + FURTHEST_DAY) ||
           fail(error, ERROR_INVALID, "on: must be today, or within %d days",
                (int)(FURTHEST_DAY / DAY));
}

const PhoneCall *calls_last(const GPtrArray *calls)
{
    return calls != NULL && calls->len > 0 ? calls->pdata[calls->len - 1] : NULL;
}

static bool repeats(const PhoneCall *last, const PhoneCall *call)
{
    return last != NULL && call->at - last->at < REPEAT_WINDOW && last->outcome == call->outcome &&
           last->day == call->day && text_equal(last->by, call->by) &&
           text_equal(last->note, call->note);
}

bool calls_add(GPtrArray *calls, const PhoneCall *call)
{
    if (repeats(calls_last(calls), call))
        return false;
    PhoneCall *copy = g_memdup2(call, sizeof *call);
    copy->phone = g_strdup(call->phone);
    copy->by = g_strdup(call->by);
    copy->note = g_strdup(call->note);
    g_ptr_array_add(calls, copy);
    if (calls->len > CALLS_KEPT)
        g_ptr_array_remove_index(calls, 0);
    return true;
}

Reason calls_bar_texts(const GPtrArray *calls, const char *phone)
{
    const PhoneCall *last = calls_last(calls);
    if (last == NULL ||
        (last->outcome == CALL_WRONG_NUMBER && !text_equal(last->phone, text_or_null(phone))))
        return REASON_NONE;
    return OUTCOMES[last->outcome].bars_texts;
}

void phone_call_free(PhoneCall *call)
{
    if (call == NULL)
        return;
    g_free(call->phone);
    g_free(call->by);
    g_free(call->note);
    g_free(call);
}
