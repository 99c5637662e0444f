#include "processor/rules/sending/series.h"

#include "common/base/text.h"
#include "processor/rules/appointment/companions.h"
#include "processor/rules/appointment/eligibility.h"
#include "processor/rules/appointment/told.h"
#include "processor/rules/appointment/visit_time.h"
#include "processor/rules/plan/timing.h"
#include "processor/rules/programme/privacy.h"
#include "processor/rules/sending/duplicates.h"
#include "processor/rules/text/compose.h"

/* Two visits get a text each, which names both dates. */
#define FEWEST_MORE 2
#define SHORTEST_WAIT SECOND
#define LONGEST_WAIT MINUTE

static bool is_same_patient(const Appointment *one, const Appointment *other)
{
    return one->tenant == other->tenant && one->facts.patient_uuid != NULL &&
           text_equal(one->facts.patient_uuid, other->facts.patient_uuid);
}

static bool reads_alike(const Appointment *one, const Appointment *other)
{
    return one->rules == other->rules && companions_meet_alike(one, other) &&
           told_of(one).last.remote == told_of(other).last.remote &&
           visit_time_goes_by_day(one) == visit_time_goes_by_day(other) &&
           text_equal(one->contact.phone.text, other->contact.phone.text) &&
           text_equal(one->contact.email, other->contact.email) &&
           text_equal(one->facts.location, other->facts.location);
}

/* The text of a series names only its last day, so it cannot tell of a visit's new day. */
static bool has_kept_its_day(const Appointment *visit, const Message *notice)
{
    Heard last = told_of(visit).last;
    return last.tells != TELLS_NOTHING && last.wall / DAY == notice->wall / DAY;
}

static bool fits_with(const Appointment *visit, const Message *other, const Message *notice)
{
    if (message_tells(notice) == TELLS_IT_IS_OFF)
        return other->start == timing_spoken_start(visit);
    return (visit_time_goes_by_day(visit) || other->wall % DAY == notice->wall % DAY) &&
           (notice->kind == KIND_CONFIRMATION || has_kept_its_day(visit, other));
}

static Message *notice_like(const Appointment *visit, const Message *notice)
{
    for (guint i = 0; i < visit->messages->len; i++) {
        Message *other = visit->messages->pdata[i];
        if (other->kind == notice->kind && other->start != notice->start &&
            (message_is_waiting(other) || other->state == STATE_SENDING) &&
            fits_with(visit, other, notice))
            return other;
    }
    return NULL;
}

/* "Up to that day" must take in no visit that is still on. A private one must not show even so. */
static Period cancellable_around(const Appointment *appointment, const Message *notice,
                                 const GPtrArray *visits, const GPtrArray *in_hand)
{
    Period period = {NEVER, INSTANT_MAX};
    for (guint i = 0; message_tells(notice) == TELLS_IT_IS_OFF && i < visits->len; i++) {
        const Appointment *other = visits->pdata[i];
        Instant start = timing_spoken_start(other);
        g_autoptr(GPtrArray) duplicates = duplicates_among(other, in_hand);
        if ((eligibility_of_appointment(other) != REASON_NONE && !duplicates_any_on(duplicates)) ||
            (other->rules != appointment->rules &&
             privacy_applies(other->tenant, other->placement)))
            continue;
        if (start < notice->start)
            period.from = MAX(period.from, start);
        else
            period.until = MIN(period.until, start);
    }
    return period;
}

static void say_more(const Appointment *appointment, Message *notice, GPtrArray *covered)
{
    g_autoptr(GHashTable) starts = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (guint i = 0; i < covered->len; i++) {
        Message *other = covered->pdata[i];
        g_hash_table_add(starts, &other->start);
        notice->more.last = MAX(notice->more.last, other->start);
    }
    notice->more.count = g_hash_table_size(starts);
    if (notice->more.count >= FEWEST_MORE && compose_can_say_more(appointment, notice))
        return;
    notice->more = (More){0};
    g_ptr_array_set_size(covered, 0);
}

GPtrArray *series_arrange(const Appointment *appointment, Message *notice, const GPtrArray *in_hand,
                          const Doubts *doubts)
{
    GPtrArray *covered = g_ptr_array_new();
    g_autoptr(GPtrArray) visits = g_ptr_array_new();
    for (guint i = 0; kind_traits(notice->kind)->says_more != NULL && i < in_hand->len; i++)
        if (in_hand->pdata[i] != appointment && is_same_patient(appointment, in_hand->pdata[i]))
            g_ptr_array_add(visits, in_hand->pdata[i]);
    Period period = cancellable_around(appointment, notice, visits, in_hand);
    for (guint i = 0; i < visits->len; i++) {
        const Appointment *visit = visits->pdata[i];
        Message *other = reads_alike(appointment, visit) ? notice_like(visit, notice) : NULL;
        if (other == NULL || other->start <= period.from || other->start >= period.until ||
            doubts_about(doubts, visit) != NULL)
            continue;
        if (other->start < notice->start) {
            Duration wait = message_is_waiting(other) ? other->wake_at - doubts->now : 0;
            message_defer(notice, REASON_NONE,
                          doubts->now + CLAMP(wait, SHORTEST_WAIT, LONGEST_WAIT));
            g_ptr_array_set_size(covered, 0);
            break;
        }
        if (message_is_waiting(other) && !other->maybe_sent)
            g_ptr_array_add(covered, other);
    }
    say_more(appointment, notice, covered);
    return covered;
}

void series_cover(const GPtrArray *covered, const Message *notice)
{
    for (guint i = 0; i < covered->len; i++) {
        Message *other = covered->pdata[i];
        message_skip(other, REASON_COMBINED);
        other->attempted_at = notice->attempted_at;
        other->group = notice->group;
    }
}
