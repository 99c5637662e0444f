#include "processor/rules/sending/callback.h"

#include "common/base/text.h"

static const char *const NAMES[] = {NULL, "sent", "failed", "delivered"};

void callback_clear(Callback *callback)
{
    g_free(callback->reference);
    g_free(callback->phone);
    g_free(callback->text);
    g_free(callback->detail);
    *callback = (Callback){0};
}

const char *receipt_name(ReceiptStatus status)
{
    return NAMES[status];
}

ReceiptStatus receipt_from_name(const char *name)
{
    int status = text_index(NAMES, G_N_ELEMENTS(NAMES), name);
    return status < 0 ? RECEIPT_NONE : (ReceiptStatus)status;
}

void receipt_apply(Message *message, int64_t attempt, ReceiptStatus status)
{
    /* An earlier attempt's failure says nothing of the one that followed it. */
    bool is_latest = attempt == message->attempts;
    bool settles = status == RECEIPT_DELIVERED || is_latest || message_is_waiting(message);
    if (message->state == STATE_DELIVERED || !settles)
        return;

    if (status == RECEIPT_FAILED && is_latest && message_was_told(message))
        message_end(message, STATE_FAILED, REASON_UNDELIVERED);
    if (status == RECEIPT_FAILED)
        return;
    message_end(message, status == RECEIPT_DELIVERED ? STATE_DELIVERED : STATE_SENT, REASON_NONE);
    message->dead_letter = DEAD_LETTER_NONE;
}
