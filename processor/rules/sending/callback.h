/* What a provider tells us unasked: a receipt, a patient's reply, or its own word of an opt-out. */
#pragma once

#include "processor/rules/message/message.h"
#include "processor/rules/replies/reply_parser.h"

typedef enum {
    CALLBACK_NOTHING,      /* such as a status that says nothing new */
    CALLBACK_SIGN_OF_LIFE, /* from a gateway that must keep calling back to count as up */
    CALLBACK_RECEIPT,
    CALLBACK_REPLY,
    CALLBACK_OPT_OUT,
    CALLBACK_OPT_IN,
} CallbackKind;

/* Each outranks those before it, so that their order of arrival does not matter. Stored by number.
 */
typedef enum {
    RECEIPT_NONE = 0,
    RECEIPT_SENT = 1,
    RECEIPT_FAILED = 2,
    RECEIPT_DELIVERED = 3,
} ReceiptStatus;

/* What a failure proves. All but the first prove that it never arrived. Stored by number. */
typedef enum {
    CAUSE_UNSTATED = 0,
    CAUSE_NOT_SENT = 1,
    CAUSE_NOT_ON_CHANNEL = 2,
    CAUSE_ACCOUNT = 3,
} FailureCause;

/* It owns its text. */
typedef struct {
    CallbackKind kind;
    char *reference; /* the provider's id for our message, or for the patient's */
    char *phone;     /* the patient's, as the provider wrote it */
    char *text;
    Id message_id;   /* where the provider gives ours back */
    int64_t attempt; /* 0 for the latest */
    ReceiptStatus status;
    char *detail;   /* the provider's code */
    bool opted_out; /* is why it failed */
    FailureCause cause;
    char *quoted;       /* the reference of our message that a reply quotes, or NULL */
    Instant written_at; /* of a reply, where it is stated */
    Intent tapped;      /* the button of that message, for a reply; or INTENT_UNCLEAR */
} Callback;

/* An array of Callbacks, since one request may bring many. */
GPtrArray *callbacks_new(void);
/* Gives the empty one that it adds. */
Callback *callbacks_add(GPtrArray *callbacks);

void callback_clear(Callback *callback);
/* Whether it is about a message or a patient, and so is to be stored. */
bool callback_is_news(const Callback *callback);

/* NULL for RECEIPT_NONE. */
const char *receipt_name(ReceiptStatus status);
ReceiptStatus receipt_from_name(const char *name);

/* `status` is the highest that this attempt has had. */
void receipt_apply(Message *message, int64_t attempt, ReceiptStatus status);
