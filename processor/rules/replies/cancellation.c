#include "processor/rules/replies/cancellation.h"

#include "common/base/dependency.h"
#include "processor/rules/appointment/visit_time.h"
#include "processor/rules/plan/plan.h"

#define LONGEST_REISSUE_WAIT (5 * MINUTE)

/* While a site is silent its queue holds the request, and another copy would add nothing. */
static bool is_due(const Cancellation *cancellation, const Site *site, Duration reissue_after)
{
    Duration wait =
        backoff_wait(reissue_after, LONGEST_REISSUE_WAIT, (int)MIN(cancellation->issues, 32), 1);
    return cancellation->issues == 0 || site->heard_at > cancellation->issued_at + wait;
}

bool cancellation_follow(Cancellation *cancellation, Appointment *appointment, const Site *site,
                         Duration reissue_after, Instant now)
{
    Instant start = cancellation->start;
    ReplyOutcome outcome = reply_follow_cancellation(appointment, start, cancellation->outcome,
                                                     site->last.write_back, now);
    /* A site may say that it has moved before the event that moves it arrives. */
    bool has_moved = appointment_start(appointment) != start;
    if (has_moved && outcome == REPLY_MOVED && appointment->cancel_start == start)
        plan_withdraw_cancellation(appointment, now);

    Instant due_by = visit_time_due_by(appointment);
    cancellation->outcome = outcome;
    cancellation->follow_at = outcome == REPLY_CANCELLING ? now + reissue_after : due_by;
    if (outcome == REPLY_CANCELLED || has_moved || due_by <= now)
        cancellation->follow_at = NEVER;
    if (outcome != REPLY_CANCELLING || !is_due(cancellation, site, reissue_after))
        return false;
    cancellation->issued_at = now;
    cancellation->issues++;
    return true;
}

ReplyOutcome cancellation_outcome_of(Declined why)
{
    static const ReplyOutcome OUTCOMES[] = {
        [DECLINED_REFUSED] = REPLY_REFUSED,
        [DECLINED_NO_WRITE_BACK] = REPLY_NO_WRITE_BACK,
        [DECLINED_MOVED] = REPLY_MOVED,
        [DECLINED_BEGUN] = REPLY_BEGUN,
    };
    return OUTCOMES[why];
}
