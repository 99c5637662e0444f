/* What one batch of a long piece of work has done. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Appointments in one transaction, so that none holds its locks for long. */
#define APPOINTMENT_BATCH 200

typedef struct {
    int64_t count;
    bool more;
} Progress;
