/* The inbound role's threads. Each takes the CentreConfig, and runs until a stop. */
#pragma once

/* Two read the shards between them, so that one decodes and plans while the other commits. */
void *inbound_odd_shards_run(void *context);
void *inbound_even_shards_run(void *context);
/* Clinical events, which must not wait behind a flood of appointments. */
void *inbound_clinical_run(void *context);

/* Puts markers into the shards' queues, by which the centre knows how far it has read. */
void *inbound_marking_run(void *context);
