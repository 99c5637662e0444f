/*
 * What the scheduler asks of gateways: to take a message back, or to name a missing setting. Each
 * request waits on a thread of its own, so that a phone which is off holds up no other chore.
 */
#pragma once

#include "processor/store/store.h"

typedef struct Errands Errands;

Errands *errands_new(void);
/* Waits for those under way. One that is not recorded yet is simply run again later. */
void errands_free(Errands *errands);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Errands, errands_free)

/* Records those that have ended, and starts those that are due. */
void errands_take_turn(Errands *errands, Store *store);
