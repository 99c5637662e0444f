/*
 * Decides, from an appointment as it is now, which messages it should have and when each goes.
 * Planning again changes nothing unless something else has. What was attempted stays as it is, but
 * is marked for recall if it is out of date and may still wait at its gateway.
 */
#pragma once

#include "processor/rules/appointment/appointment.h"

typedef struct {
    Instant now;
    bool after_change; /* the appointment or its tenant has just changed */
    bool site_silent;
} Occasion;

void plan_messages(Appointment *appointment, Occasion occasion);

/* What was so of an appointment until an event came. */
typedef struct {
    bool was_known;
    bool was_missed;
    bool was_watched;
    Instant start;
} Before;

Before plan_before_event(const Appointment *appointment);
/*
 * Adds the messages that only news gives rise to: the confirmation of a booking, and the follow-up
 * of a missed appointment. Call it after applying the event, with what was so before.
 */
void plan_news(Appointment *appointment, const Event *event, Before before, Instant now);

/* Makes a failed or unknown message go again, if it still holds. */
bool plan_resend(Appointment *appointment, Message *message, Instant now);

/* For a message that is proved never to have gone: it is skipped, or goes if it still holds. */
void plan_reopen(Appointment *appointment, Message *message, Instant now);

/* Adds a help text, to go by the provider that the reply came by. False if it cannot go. */
bool plan_help(Appointment *appointment, const Id *reply_id, const char *provider, Instant now);

/* The same for a text that staff have typed, unless it is there already. It fails with why not. */
MUST_USE bool plan_answer(Appointment *appointment, const Id *reply_id, const char *provider,
                          const StaffAnswer *answer, Instant now, GError **error);

/* Adds its message, unless that is there already. NULL if it is not for this appointment. */
Message *plan_announce(Appointment *appointment, Announcement *announcement, Instant now);

void plan_withdraw_cancellation(Appointment *appointment, Instant now);
