/*
 * Where a clinic books by the day, one message speaks for all of a patient's appointments that day,
 * and elsewhere for those of one trip. Messages that would say the same thing form a group, of
 * which the patient needs only one. An announcement's messages to one phone are a group too.
 */
#pragma once

#include "processor/rules/appointment/appointment.h"

typedef struct {
    Id appointment_id;
    Message message;
} AppointmentMessage;

typedef enum {
    GROUP_FREE,
    GROUP_SENDING, /* another message of the group is in flight */
    GROUP_TOLD,
} GroupState;

/* What the message's group has in common, or NULL if it is in none. It names the patient. */
char *same_day_group(const Appointment *appointment, const Message *message);
/* False saves looking for the others of its group. */
bool same_day_may_be_shared(const Appointment *appointment, const Message *message);
/*
 * Whether the patient was already told. Both are arrays of AppointmentMessages: the group's
 * messages of other appointments, and all of the patient's. One that went before the patient last
 * heard otherwise, by whatever means, covers nothing.
 */
GroupState same_day_state(const GArray *group, const GArray *patients, Instant contradicted_at);
/* Skips or defers the message, or leaves it to go. With `day_is_on`, it would cancel too much. */
void same_day_combine(Message *message, GroupState state, bool day_is_on, Instant now);
