/* The scheduler's recurring work on the database. A chore that fails waits, and the others go on.
 */
#pragma once

#include "processor/store/store.h"

/* Each failing chore's Dependency, by name. It paces the tries, and shows in readiness. */
GHashTable *chores_new(void);

/* Like STORE_TRY(), but a failure holds up only the chore of this name. */
#define CHORE_TRY(chores, name, store, ...)                                             \
    ({                                                                                  \
        GError *failure_ = NULL;                                                        \
        chore_is_due(chores, name, store) &&                                            \
            chore_end(chores, name, store,                                              \
                      STORE_TRANSACT(store, &failure_, __VA_ARGS__) ? NULL : failure_); \
    })

/* The steps of that macro. The second frees the failure, and is true if there was none. */
bool chore_is_due(GHashTable *chores, const char *name, Store *store);
bool chore_end(GHashTable *chores, const char *name, Store *store, GError *failure);

/* Does a batch of each of the upkeep's chores. True if any has more to do. */
bool chores_take_turn(GHashTable *chores, Store *store);
