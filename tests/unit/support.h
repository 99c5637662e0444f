#pragma once

#include "common/protocol/event.h"
#include "processor/rules/patient/noted.h"
#include "processor/rules/sending/attempt.h"
#include "processor/rules/tenant/tenant.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

/* cmocka's own fail() is not used here, and the product has one of that name. */
#pragma push_macro("fail")
#undef fail
#include <cmocka.h>
#pragma pop_macro("fail")

Instant at(const char *iso);
/* In Nairobi, with an SMS provider. `settings` is KEY=VALUE, with spaces between. */
Tenant *tenant_with(const char *settings);
/* `members` is JSON without its braces, with ' for ". The timestamp and the uuid are added. */
Event *event_with(EventType type, Instant timestamp, const char *members);

/* Applies an event and plans, as `inbound` does. Times in words are on the clinic's wall. */
void hear_event(Appointment *appointment, const char *when, EventType type, const char *start);
void attempt_what_is_due(Appointment *appointment, Instant now, Outcome outcome);
void send_what_is_due(Appointment *appointment, const char *when);
/* Each message in the order that it was first planned: its local time, or else its outcome. */
void expect_messages(const Appointment *appointment, const char *expected);
/* Records it on the visit, which owns it. */
Note *note_on(Appointment *visit, const char *kind, Instant when);
