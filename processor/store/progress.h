/* What one batch of a long piece of work has done. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    int64_t count;
    bool more;
} Progress;
