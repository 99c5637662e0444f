/* Shared by the files that plan an appointment's messages. */
#pragma once

#include "processor/rules/plan/plan.h"

typedef struct {
    Appointment *appointment;
    const Tenant *tenant;
    const MessageRules *rules;
    Occasion occasion;
    Instant now;
    Instant start;
    Instant spoken_start;
    Instant due_by; /* the start, or the end of the day for a visit that has no time */
    Reason why_off;
    Reason why_unreachable;
    GPtrArray *decided; /* the messages that this plan has dealt with */
} Plan;

/* Finds the message, or adds it as scheduled. `distinction` sets apart two of one kind and start.
 */
Message *plan_find_or_add(Appointment *appointment, MessageKind kind, Instant start,
                          const char *distinction);
/* Whether planning may change it. It is noted as dealt with. */
bool plan_take(Plan *plan, Message *message);
/* Skips it for `why_not`, or for want of a time, or else schedules it. Returns when it goes. */
Instant plan_decide(const Plan *plan, Message *message, Reason why_not, bool may_go_early);
/* Whether the appointment's start is what it was when the message was last planned. */
bool plan_has_same_start(const Plan *plan, const Message *message);
/* Why a message that says "come at the start" must not go. */
Reason plan_why_not_to_come(const Plan *plan);

/* The two halves of plan_messages(). */
void plan_open_messages(Appointment *appointment, Occasion occasion);
void plan_recalls(Appointment *appointment, Instant now);

/* True if one that gives the current start is about to go. */
bool plan_notices(Plan *plan);
void plan_answers(Plan *plan);
void plan_announcements(Plan *plan);
void plan_follow_ups(Plan *plan);
/* After an event for a visit that has begun: what a catch-up brings to light starts no ladder. */
void plan_follow_ups_note_past(Appointment *appointment, const Event *event, Before before,
                               Instant now);
void plan_reminders(Plan *plan, bool about_to_be_told);
