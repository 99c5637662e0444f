/* The threads of `clinicwire run`. Each takes the CentreConfig, and runs until a stop is requested.
 */
#pragma once

void *inbound_run(void *context);
/* Clinical events, which must not wait behind a flood of appointments. */
void *inbound_clinical_run(void *context);
void *scheduler_run(void *context);
/* The scheduler's slow work, on a thread of its own so that it never delays a reminder. */
void *upkeep_run(void *context);
void *worker_run(void *context);
/* The web role's part that is not HTTP. */
void *relay_run(void *context);

/* The clinical role. */
void *dispatch_run(void *context);
void *paging_run(void *context);
void *discharging_run(void *context);
void *reporting_run(void *context);
void *syncing_run(void *context);
