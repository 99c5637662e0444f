/* The worker's thread. It takes the CentreConfig, and runs until a stop. */
#pragma once

void *worker_run(void *context);
