/* The scheduler's threads. Each takes the CentreConfig, and runs until a stop. */
#pragma once

void *scheduler_run(void *context);
/* Slow work, on a thread of its own so that it never delays a reminder. */
void *upkeep_run(void *context);
