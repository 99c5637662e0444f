/* The web role's thread for cancellations. It takes the CentreConfig, and runs until a stop. */
#pragma once

void *relay_run(void *context);
