#include "processor/rules/sending/fair_share.h"

#include <glib.h>

/* Enough to keep several workers' attempts going, and few enough that a newcomer is soon served. */
#define QUEUED_PER_PROVIDER 1500
#define LEAST_SHARE 5

int64_t fair_share_room(int64_t tenants, int64_t sharers, int64_t queued)
{
    int64_t share = MAX(QUEUED_PER_PROVIDER / sharers, LEAST_SHARE);
    int64_t at_once = MAX(JOBS_AT_ONCE / tenants, LEAST_SHARE);
    return CLAMP(share - queued, 0, at_once);
}
