/* The clinical role's threads. Each takes the CentreConfig, and runs until a stop. */
#pragma once

void *dispatch_run(void *context);
void *paging_run(void *context);
void *discharging_run(void *context);
void *reporting_run(void *context);
void *syncing_run(void *context);
