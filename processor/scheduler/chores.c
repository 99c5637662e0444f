#include "processor/scheduler/chores.h"

#include "processor/store/database/resealing.h"
#include "processor/transactions/database/purge.h"
#include "processor/transactions/plan/replan.h"
#include "processor/transactions/sending/end_attempts.h"
#include "processor/transactions/sending/revive_refused.h"
#include "processor/transactions/sending/take_receipt.h"
#include "processor/transactions/site/replay_rejected.h"

GHashTable *chores_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)dependency_free);
}

bool chore_is_due(GHashTable *chores, const char *name, Store *store)
{
    Dependency *trouble = g_hash_table_lookup(chores, name);
    return store_is_up(store) && (trouble == NULL || dependency_wait(trouble) == 0);
}

bool chore_end(GHashTable *chores, const char *name, Store *store, GError *failure)
{
    g_autoptr(GError) owned = failure;
    Dependency *trouble = g_hash_table_lookup(chores, name);
    if (owned == NULL && trouble != NULL) {
        dependency_up(trouble);
        g_hash_table_remove(chores, name);
    }
    /* A database that is down is not this chore's fault. */
    if (owned == NULL || !store_answers(store))
        return owned == NULL;
    if (trouble == NULL) {
        trouble = dependency_new("database", name, CENTRE_RECONNECT_LIMIT);
        g_hash_table_insert(chores, (char *)name, trouble);
    }
    dependency_down(trouble, owned->message);
    return false;
}

static bool replan_tenants(Store *store, bool *more, GError **error)
{
    Progress progress = {0};
    bool done = replan_batch(store, NULL, &progress, error);
    *more = progress.more;
    return done;
}

static const struct {
    const char *name;
    bool (*work)(Store *store, bool *more, GError **error);
} IN_BATCHES[] = {
    {"replanning tenants", replan_tenants},
    {"replanning numbers", replan_phone_batch},
    {"attendance", replan_for_attendance},
    {"replaying events", replay_rejected_of_mended},
    {"erasure", purge},
    {"resealing", resealing_batch},
};

bool chores_take_turn(GHashTable *chores, Store *store)
{
    CHORE_TRY(chores, "overdue attempts", store, end_attempts_overdue);
    CHORE_TRY(chores, "receipts", store, take_receipts_unmatched);
    CHORE_TRY(chores, "refused messages", store, revive_refused);
    bool any_has_more = false;
    for (size_t i = 0; i < G_N_ELEMENTS(IN_BATCHES); i++) {
        bool more = false;
        if (CHORE_TRY(chores, IN_BATCHES[i].name, store, IN_BATCHES[i].work, &more) && more)
            any_has_more = true;
    }
    return any_has_more;
}
