/* What the agent remembers of a booking, since OpenMRS's rows no longer show it. */
#pragma once

#include <stdint.h>

/* Each is a digest, or 0. */
typedef struct {
    int64_t twin;        /* of the return date that was last on its day */
    int64_t agreed_note; /* of the audit note that was last seen to agree with its time */
} Remembered;

typedef struct {
    Remembered (*recall)(void *context, const char *uuid);
    void *context;
} Memory;

/* All zeroes is a Memory that has nothing. */
static inline Remembered memory_recall(Memory memory, const char *uuid)
{
    return memory.recall != 0 ? memory.recall(memory.context, uuid) : (Remembered){0};
}
