/* The scheduler's threads. Each takes the CentreConfig, and runs until a stop. */
#pragma once

void *scheduler_run(void *context);
/* Slow work, on a thread of its own so that it never delays a reminder. */
void *upkeep_run(void *context);
/* Keeps the figures that are too large to count for each page. */
void *counting_run(void *context);

/* Raises and lifts the holds that time alone decides. */
void *watch_run(void *context);
/* Notices a database that has gone back, and copies the journal to the broker. */
void *journal_run(void *context);
