/*
 * The transaction that begins attempts. It looks at each appointment as the centre has it now, and
 * commits the message as `sending` before any provider is called.
 */
#pragma once

#include "processor/providers/provider.h"
#include "processor/store/attempts.h"
#include "processor/worker/lanes.h"

typedef enum {
    CLAIM_DONE, /* nothing to send: the job is finished with */
    CLAIM_WAIT, /* its provider has no room just now */
    CLAIM_CALL,
} ClaimVerdict;

typedef struct {
    Ticket *ticket;
    Lane *from;
    ClaimVerdict verdict;
    Provider *provider; /* a reference; for HOLD and CALL */
    Instant wait_until; /* if it is the provider's rate that holds it */
    Outgoing outgoing;
    Ending ending;
    Instant latest_start; /* after which the call could outlast its deadline */
} Claim;

typedef struct {
    GPtrArray *claims;
    Lanes *lanes;
    ProviderCache *providers;
} Claiming;

/* Takes a Claiming. */
StoreWork claim_all;
void claim_free(Claim *claim);
