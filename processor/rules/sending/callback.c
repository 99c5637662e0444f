#include "processor/rules/sending/callback.h"

#include "common/base/text.h"

static const char *const NAMES[] = {NULL, "sent", "failed", "delivered"};

void callback_clear(Callback *callback)
{
    g_free(callback->reference);
    g_free(callback->phone);
    g_free(callback->text);
    g_free(callback->detail);
    g_free(callback->quoted);
}

static void callback_free(void *callback)
{
    callback_clear(callback);
    g_free(callback);
}

bool callback_is_news(const Callback *callback)
{
    return callback->kind != CALLBACK_NOTHING && callback->kind != CALLBACK_SIGN_OF_LIFE;
}

GPtrArray *callbacks_new(void)
{
    return g_ptr_array_new_with_free_func(callback_free);
}

Callback *callbacks_add(GPtrArray *callbacks)
{
    Callback *callback = g_new0(Callback, 1);
    g_ptr_array_add(callbacks, callback);
    return callback;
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

    message->is_recallable = false;
    message->is_recalled = false;
    if (status == RECEIPT_FAILED && is_latest && message_was_told(message))
        message_end(message, STATE_FAILED, REASON_UNDELIVERED);
    if (status == RECEIPT_FAILED)
        return;
    message_end(message, status == RECEIPT_DELIVERED ? STATE_DELIVERED : STATE_SENT, REASON_NONE);
    message->dead_letter = DEAD_LETTER_NONE;
}
