/* The request to stop, which every thread of a daemon watches. */
#pragma once

#include "common/base/instant.h"

/* Makes SIGTERM and SIGINT ask for a stop. Call it before any thread starts. */
void stop_on_signals(void);
/* Stops the process with a failure. The first cause is kept. */
void stop_because(const GError *cause);
bool stop_requested(void);
/* Sleeps, and wakes early for a stop. True if the caller should carry on. */
bool stop_sleep(Duration duration);
/* Waits for the stop. False, with the cause, if it is a failure. */
MUST_USE bool stop_wait(GError **error);
