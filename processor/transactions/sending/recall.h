/* Asking a gateway to take back a message that is out of date, or what became of one that has had
 * no receipt. Asking twice does no harm. */
#pragma once

#include "processor/providers/provider.h"
#include "processor/store/store.h"

typedef struct {
    Provider *provider;
    Id appointment_id;
    Message message;
    int64_t undelivered; /* as in its Outgoing */
    Callback receipt;
    GError *failure;
} Recall;

/* Puts up to `limit` due Recalls in the array, and sets when each is due again. */
MUST_USE bool recall_begin(Store *store, ProviderCache *providers, int64_t limit,
                           GPtrArray *recalls, GError **error);
/* Waits for the gateway. Any thread may call it. */
void recall_ask(Recall *recall);
MUST_USE bool recall_end(Store *store, const Recall *recall, GError **error);
void recall_free(Recall *recall);
