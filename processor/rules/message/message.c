#include "processor/rules/message/message.h"

#include "common/base/text.h"

static const char *const STATES[STATE_COUNT] = {
    "scheduled", "queued", "sending", "sent", "delivered", "failed", "unknown", "skipped",
};

/* clang-format off */
static const struct {
    const char *name;
    unsigned classes;
    const char *words;
} REASONS[REASON_COUNT] = {
    [REASON_CANCELLED] = {"cancelled", 0, "the appointment was cancelled"},
    [REASON_CANCEL_REQUESTED] = {"cancel_requested", 0, "the patient has asked to cancel"},
    [REASON_VOIDED] = {"voided", CLASS_NO_VISIT, "the appointment was voided or deleted in OpenMRS, or another took its place"},
    [REASON_EXCLUDED] = {"excluded", CLASS_NO_VISIT, "the site has excluded its service or location"},
    [REASON_GIVEN_AWAY] = {"given_away", CLASS_NO_VISIT, "the appointment was given to another patient"},
    [REASON_RESCHEDULED] = {"rescheduled", 0, "the appointment was moved"},
    [REASON_RULES_CHANGED] = {"rules_changed", CLASS_GAVE_WAY | CLASS_STILL_TRUE, "the settings for when to remind were changed"},
    [REASON_SUPERSEDED] = {"superseded", CLASS_GAVE_WAY, "another message takes its place"},
    [REASON_COMBINED] = {"combined", 0, "a message for another visit covers it"},
    [REASON_WITHDRAWN] = {"withdrawn", 0, "the announcement was withdrawn"},
    [REASON_REOPENED] = {"reopened", 0, "it was announced for a closed day, which is open again"},
    [REASON_NOT_ADDRESSED] = {"not_addressed", 0, "the visit is no longer one that the announcement is for"},
    [REASON_STARTED] = {"started", CLASS_UNREACHED, "the appointment had begun"},
    [REASON_EXPIRED] = {"expired", CLASS_STILL_TRUE | CLASS_UNREACHED, "it was too late to be of use"},
    [REASON_UNDATED] = {"undated", 0, "the appointment has no date"},
    [REASON_CHECKED_IN] = {"checked_in", CLASS_ARRIVED, "the patient had arrived"},
    [REASON_COMPLETED] = {"completed", CLASS_ARRIVED, "the appointment was completed"},
    [REASON_MISSED] = {"missed", 0, "the appointment was marked as missed"},
    [REASON_NOT_CONFIRMED] = {"not_confirmed", 0, "the appointment is only requested or waitlisted"},
    [REASON_UNFAMILIAR_STATUS] = {"unfamiliar_status", 0, "its status is not in remind_statuses"},
    [REASON_NO_PHONE] = {"no_phone", CLASS_TAKES_NO_TEXTS, "the patient has no phone number"},
    [REASON_INVALID_PHONE] = {"invalid_phone", CLASS_TAKES_NO_TEXTS, "the patient's phone number cannot be right"},
    [REASON_NO_EMAIL] = {"no_email", CLASS_TAKES_NO_TEXTS, "the patient has no email address"},
    [REASON_DECEASED] = {"deceased", 0, "the patient has died"},
    [REASON_PATIENT_VOIDED] = {"patient_voided", CLASS_NOT_SOUGHT, "the patient was voided in OpenMRS"},
    [REASON_NO_CONSENT] = {"no_consent", CLASS_WANTS_NO_TEXTS, "the patient has not consented"},
    [REASON_OPTED_OUT] = {"opted_out", CLASS_WANTS_NO_TEXTS, "the patient has asked for no more messages"},
    [REASON_ERASED] = {"erased", 0, "the patient's details were erased"},
    [REASON_QUIET_HOURS] = {"quiet_hours", CLASS_STILL_TRUE, "it falls in quiet hours"},
    [REASON_PAUSED] = {"paused", 0, "the clinic is paused"},
    [REASON_SITE_SILENT] = {"site_silent", CLASS_UNREACHED, "the site is silent, so the appointment may have changed"},
    [REASON_OVER_BUDGET] = {"over_budget", CLASS_FOUND_WHEN_SENDING | CLASS_UNREACHED, "the clinic's monthly budget is used up"},
    [REASON_PROVIDER_UNAVAILABLE] = {"provider_unavailable", CLASS_UNREACHED, "the provider is down, busy or paused"},
    [REASON_REFUSED] = {"refused", 0, "the provider refused it for good"},
    [REASON_UNDELIVERED] = {"undelivered", 0, "the network could not deliver it"},
    [REASON_ATTEMPTS_EXHAUSTED] = {"attempts_exhausted", 0, "every attempt failed"},
    [REASON_NO_ANSWER] = {"no_answer", 0, "the provider did not say whether it was sent"},
    [REASON_WORKER_DIED] = {"worker_died", 0, "the worker stopped in the middle of the attempt"},
    [REASON_RESTORED] = {"restored", 0, "it may have gone after the database's backup was taken"},
    [REASON_SHARED_PHONE] = {"shared_phone", CLASS_TAKES_NO_TEXTS, "too many patients have that number for it to be theirs"},
    [REASON_LANDLINE] = {"landline", CLASS_TAKES_NO_TEXTS, "the patient has only a landline, which takes no texts"},
    [REASON_SILENT_PROGRAMME] = {"silent_programme", CLASS_NOT_SOUGHT | CLASS_PERSONAL, "its programme is silent, and sends nothing"},
    [REASON_UNMAPPED_SERVICE] = {"unmapped_service", CLASS_NOT_SOUGHT, "its service waits to be mapped to a programme"},
    [REASON_UNREAD_EVENTS] = {"unread_events", CLASS_UNREACHED, "the broker may have changes that are not stored yet"},
    [REASON_SITE_CATCHING_UP] = {"site_catching_up", CLASS_UNREACHED, "the site is still sending its changes"},
    [REASON_TWO_AGENTS] = {"two_agents", CLASS_UNREACHED, "a copy of the site may have made changes"},
    [REASON_MASS_CHANGE] = {"mass_change", CLASS_UNREACHED, "very many visits were changed at once"},
    [REASON_CLOCK] = {"clock", CLASS_UNREACHED, "the centre's clock has jumped"},
    [REASON_RESTORE] = {"restore", CLASS_UNREACHED, "the centre's database has gone back in time"},
    [REASON_BROKER_UNREACHABLE] = {"broker_unreachable", 0, "the broker has long been unreachable"},
    [REASON_CAME] = {"came", 0, "the patient has been to the clinic"},
    [REASON_REBOOKED] = {"rebooked", 0, "the patient has been given a new date"},
    [REASON_EXITED] = {"exited", CLASS_PERSONAL, "the patient has transferred out or left care"},
    [REASON_SETTLED_BY_CALL] = {"settled_by_call", 0, "a call has settled it"},
    [REASON_WRONG_NUMBER] = {"wrong_number", CLASS_TAKES_NO_TEXTS, "a call found that the number is not the patient's"},
    [REASON_NO_EVIDENCE] = {"no_evidence", 0, "it is not known whether the patient came"},
    [REASON_SITE_NOT_READ] = {"site_not_read", CLASS_UNREACHED, "the site's visits have not been read since it fell due"},
    [REASON_NOT_WATCHED] = {"not_watched", 0, "the site no longer watches that day"},
    [REASON_ONE_LADDER] = {"one_ladder", 0, "the patient is followed up for an earlier visit"},
    [REASON_SILENT_ARM] = {"silent_arm", CLASS_STILL_TRUE | CLASS_PERSONAL, "the patient's arm of a trial gets none"},
    [REASON_READDRESSED] = {"readdressed", CLASS_GAVE_WAY, "it was for another number, or another patient"},
    [REASON_LATE] = {"late", 0, "it should have gone by now, and has not"},
    [REASON_CALL_ONLY] = {"call_only", CLASS_TAKES_NO_TEXTS | CLASS_PERSONAL, "the patient is marked: call, don't text"},
    [REASON_NO_WHATSAPP_CONSENT] = {"no_whatsapp_consent", CLASS_TAKES_NO_TEXTS, "the patient has not opted in to WhatsApp, and the clinic has no SMS provider"},
    [REASON_NOT_ON_WHATSAPP] = {"not_on_whatsapp", CLASS_FOUND_WHEN_SENDING | CLASS_UNREACHED, "the number is not on WhatsApp"},
    [REASON_LIKELY_DUPLICATE] = {"likely_duplicate", CLASS_FOUND_WHEN_SENDING | CLASS_UNREACHED, "another record with this name and phone is still booked for that time"},
    [REASON_NO_TEMPLATE] = {"no_template", CLASS_FOUND_WHEN_SENDING | CLASS_UNREACHED, "WhatsApp has no approved template for it, and no other provider follows"},
    [REASON_TIME_IN_DOUBT] = {"time_in_doubt", CLASS_TAKES_NO_TEXTS, "OpenMRS saved its time in another time zone than the site's settings name; `clinicwire-agent check` at the site says how to mend that"},
    [REASON_WALK_IN] = {"walk_in", 0, "it is a walk-in, booked on the day"},
    [REASON_ON_WARD] = {"on_ward", CLASS_PERSONAL, "the patient is or was on a ward"},
    [REASON_STILL_RUNNING] = {"still_running", 0, "the booking lasts for several days, and is not over"},
};
/* clang-format on */

const char *state_name(MessageState state)
{
    return STATES[state];
}

const char *reason_name(Reason reason)
{
    return REASONS[reason].name;
}

const char *reason_in_words(Reason reason)
{
    return REASONS[reason].words;
}

int state_from_name(const char *name)
{
    return text_index(STATES, STATE_COUNT, name);
}

Reason reason_from_name(const char *name)
{
    for (Reason reason = 0; reason < REASON_COUNT; reason++)
        if (text_equal(REASONS[reason].name, name))
            return reason;
    return REASON_NONE;
}

bool reason_is(Reason reason, ReasonClass reason_class)
{
    return (REASONS[reason].classes & reason_class) != 0;
}

GPtrArray *reason_names(ReasonClass reason_class)
{
    GPtrArray *names = g_ptr_array_new();
    for (Reason reason = 0; reason < REASON_COUNT; reason++)
        if (reason_is(reason, reason_class))
            g_ptr_array_add(names, (char *)REASONS[reason].name);
    return names;
}

bool message_is_waiting(const Message *message)
{
    return message->state == STATE_SCHEDULED || message->state == STATE_QUEUED;
}

bool message_is_open(const Message *message)
{
    return message_is_waiting(message) ||
           (message->state == STATE_SKIPPED && !message_was_told(message));
}

bool message_was_told(const Message *message)
{
    if (message->state == STATE_SKIPPED)
        return message->reason == REASON_COMBINED;
    return !message_is_waiting(message) && message->state != STATE_FAILED;
}

bool message_is_implied(const Message *message)
{
    return message->kind == KIND_CONFIRMATION && message->reason == REASON_COMBINED;
}

bool message_was_withheld(const Message *message, Instant now)
{
    return message->kind == KIND_REMINDER && message->state == STATE_SKIPPED &&
           message->reason == REASON_SILENT_ARM && message->ready_at <= now;
}

Tells message_tells(const Message *message)
{
    return kind_traits(message->kind)->tells;
}

void message_end(Message *message, MessageState state, Reason reason)
{
    message->state = state;
    message->reason = reason;
    message->waiting_for = REASON_NONE;
    message->parked_on = NULL;
    message->by_hand = false;
    message->wake_at = NEVER;
}

void message_end_restored(Message *message, Instant restored_at)
{
    message_end(message, STATE_UNKNOWN, REASON_RESTORED);
    message->attempted_at = restored_at;
}

void message_skip(Message *message, Reason reason)
{
    if (message->maybe_sent)
        message_end(message, STATE_UNKNOWN, REASON_NO_ANSWER);
    else
        message_end(message, STATE_SKIPPED, reason);
}

void message_defer(Message *message, Reason waiting_for, Instant not_before)
{
    message->state = STATE_SCHEDULED;
    message->reason = REASON_NONE;
    message->waiting_for = waiting_for;
    message->parked_on = NULL;
    message->not_before = not_before;
    message->wake_at = MIN(not_before, message->expires_at);
}

void message_hold(Message *message, Reason waiting_for, Instant look_again_at)
{
    message->state = STATE_SCHEDULED;
    message->waiting_for = waiting_for;
    message->parked_on = NULL;
    message->wake_at = MIN(look_again_at, message->expires_at);
}

void message_park(Message *message, const char *providers, Instant look_again_at)
{
    message_hold(message, REASON_PROVIDER_UNAVAILABLE, look_again_at);
    message->parked_on = g_intern_string(providers);
}
