/* The scheduler's recurring work on the database. A chore that fails waits, and the others go on.
 */
#pragma once

#include "processor/store/store.h"

typedef struct Chores Chores;

Chores *chores_new(void);
void chores_free(Chores *chores);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Chores, chores_free)

/* Does a batch of each. True if any has more to do. */
bool chores_take_turn(Chores *chores, Store *store);
