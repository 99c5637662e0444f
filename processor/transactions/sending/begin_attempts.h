/*
 * The transaction that begins attempts. It looks at each appointment as the centre has it now, and
 * commits the message as `sending` before any provider is asked.
 */
#pragma once

#include "processor/providers/provider.h"
#include "processor/store/sending/attempts.h"

typedef enum {
    CLAIM_DONE, /* nothing to send: the job is finished with */
    CLAIM_WAIT, /* its provider has no room just now */
    CLAIM_SEND,
} ClaimVerdict;

typedef struct {
    SendJob job;
    ClaimVerdict verdict;
    Provider *provider; /* a reference; for WAIT and SEND */
    Instant wait_until; /* if it is the provider's rate that it waits for */
    Outgoing outgoing;
    Ending ending;
    Instant latest_start; /* after which the attempt could outlast its deadline */
} Claim;

void claim_clear(Claim *claim);

/* Gives each Claim its verdict. `in_flight` has the worker's attempts, by provider's name. */
MUST_USE bool begin_attempts(Store *store, const GPtrArray *claims, ProviderCache *providers,
                             GHashTable *in_flight, GError **error);
