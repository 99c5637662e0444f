/* The kafka role's thread. It takes the CentreConfig, and runs until a stop. */
#pragma once

void *kafka_run(void *context);
