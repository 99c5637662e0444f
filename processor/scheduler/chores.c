#include "processor/scheduler/chores.h"

#include "processor/transactions/database/purge.h"
#include "processor/transactions/plan/replan.h"
#include "processor/transactions/sending/end_attempts.h"
#include "processor/transactions/sending/revive_refused.h"
#include "processor/transactions/sending/take_receipt.h"
#include "processor/transactions/site/replay_rejected.h"

typedef bool ChoreWork(Store *store, bool *more, GError **error);

static bool end_overdue(Store *store, bool *more G_GNUC_UNUSED, GError **error)
{
    return end_attempts_overdue(store, error);
}

static bool match_receipts(Store *store, bool *more G_GNUC_UNUSED, GError **error)
{
    return take_receipts_unmatched(store, error);
}

static bool revive(Store *store, bool *more G_GNUC_UNUSED, GError **error)
{
    return revive_refused(store, error);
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
    ChoreWork *work;
} CHORES[] = {
    {"overdue attempts", end_overdue},
    {"receipts", match_receipts},
    {"refused messages", revive},
    {"replanning tenants", replan_tenants},
    {"replanning numbers", replan_phone_batch},
    {"attendance", replan_for_attendance},
    {"replaying events", replay_rejected_of_mended},
    {"erasure", purge},
};

struct Chores {
    /* For each chore that is failing. It paces the tries, and shows in readiness and the metrics.
     */
    Dependency *troubles[G_N_ELEMENTS(CHORES)];
};

Chores *chores_new(void)
{
    return g_new0(Chores, 1);
}

void chores_free(Chores *chores)
{
    for (size_t i = 0; i < G_N_ELEMENTS(CHORES); i++)
        dependency_free(chores->troubles[i]);
    g_free(chores);
}

static void note_outcome(Dependency **trouble, const char *name, const GError *failure)
{
    if (failure != NULL) {
        *trouble =
            *trouble != NULL ? *trouble : dependency_new("database", name, CENTRE_RECONNECT_LIMIT);
        dependency_down(*trouble, failure->message);
    } else if (*trouble != NULL) {
        dependency_up(*trouble);
        g_clear_pointer(trouble, dependency_free);
    }
}

bool chores_take_turn(Chores *chores, Store *store)
{
    bool any_has_more = false;
    for (size_t i = 0; i < G_N_ELEMENTS(CHORES) && store_is_up(store); i++) {
        Dependency **trouble = &chores->troubles[i];
        if (*trouble != NULL && dependency_wait(*trouble) > 0)
            continue;
        bool more = false;
        g_autoptr(GError) failure = NULL;
        if (STORE_TRANSACT(store, &failure, CHORES[i].work, &more))
            any_has_more = any_has_more || more;
        /* A database that is down is not this chore's fault. */
        else if (!store_answers(store))
            break;
        note_outcome(trouble, CHORES[i].name, failure);
    }
    return any_has_more;
}
