/* How the queue of jobs is shared among the tenants that have something due. */
#pragma once

#include <stdint.h>

#define JOBS_AT_ONCE 2000

/* How many more a tenant may queue now. `sharers` of the `tenants` have its first provider. */
int64_t fair_share_room(int64_t tenants, int64_t sharers, int64_t queued);
