/* The inbound role's threads. Each takes the CentreConfig, and runs until a stop. */
#pragma once

void *inbound_run(void *context);
/* Clinical events, which must not wait behind a flood of appointments. */
void *inbound_clinical_run(void *context);

/* Puts markers into the queue of events, by which the centre knows how far it has read. */
void *inbound_marking_run(void *context);
