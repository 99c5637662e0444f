/* The words of a message. */
#pragma once

#include "processor/rules/appointment/appointment.h"
#include "processor/rules/text/approved.h"
#include "processor/rules/text/template.h"

/* `name` is a kind's name, or "subject". The patient's language comes first, then the rules'. */
const Template *compose_choose(const Appointment *appointment, const char *name);
char *compose_text(const Appointment *appointment, const char *name, Instant start, Instant now);
/* With `takes_replies`, one that asks the patient to come also invites an answer. */
char *compose_message(const Appointment *appointment, const Message *message, bool takes_replies,
                      Instant now);
/* Whether its language has a sentence for the rest of a series, and a provider can carry that. */
bool compose_can_say_more(const Appointment *appointment, const Message *message);
/* For a step of its ladder, from 0. One that has no text takes that of the step before. */
const Template *compose_choose_step(const Appointment *appointment, int step);
/* By one of the ApprovedTexts. NULL if none will do, as when a sentence would have to be added. */
FilledText *compose_approved(const Appointment *appointment, const Message *message,
                             const GPtrArray *texts, Instant now);
