/* Whether what came from a phone is a STOP, a START, an ACK, or about an appointment. */
#pragma once

#include "processor/rules/replies/reply.h"
#include "processor/rules/sending/callback.h"

typedef enum {
    ACTION_STOP,
    ACTION_START,
    ACTION_ACKNOWLEDGE, /* if the phone was paged; otherwise it is answered */
    ACTION_ANSWER,
} ReplyAction;

ReplyAction reply_action(CallbackKind kind, Intent intent, bool was_reminded);
ReplyOutcome reply_outcome_of_stop(Intent intent);
/* For a sender that is no number, which cannot be opted out. */
ReplyOutcome reply_outcome_without_phone(Intent intent);
