#include "processor/transactions/clinical/reconcile.h"

#include "common/base/text.h"
#include "processor/store/clinical/clinical_tasks.h"
#include "processor/store/clinical/findings.h"
#include "processor/store/hold/holds.h"
#include "processor/store/hold/inbound_progress.h"
#include "processor/store/site/sites.h"
#include "processor/store/tenant/catalogue.h"

#include <string.h>

/* The rest wait for the next run, so that no transaction is long. */
#define MOST_CHANGES 1000

typedef struct {
    Store *store;
    Instant now;
    GHashTable *unseen; /* the causes of open findings that this run has not met yet */
    int changes;
} Run;

static bool find(Run *run, const char *tenant_id, const char *kind, const char *subject,
                 GError **error)
{
    g_autofree char *identity = g_strjoin(" ", tenant_id, kind, subject, NULL);
    Id cause = digest_id(crypto_hash(identity, strlen(identity)));
    if (g_hash_table_remove(run->unseen, cause.text) || run->changes++ >= MOST_CHANGES)
        return true;

    ClinicalTask task = clinical_task_make(TASK_FINDING, tenant_id, id_random().text);
    bool is_new = false;
    return findings_open(run->store, &task, kind, subject, &cause, &is_new, error) &&
           (!is_new || clinical_tasks_schedule(run->store, &task, run->now, error));
}

static const Tenant *reconciled_tenant(const Run *run, const char *id)
{
    const Tenant *tenant = catalogue_tenant(run->store, id, NULL);
    return tenant != NULL && (tenant->workflows & WORKFLOW_RECONCILIATION) != 0 ? tenant : NULL;
}

static bool find_overdue(Run *run, bool orders, GError **error)
{
    const char *kind = orders ? "pending_order" : "unacknowledged_alert";
    g_autoptr(GArray) items = findings_open_items(run->store, orders, error);
    for (guint i = 0; items != NULL && i < items->len; i++) {
        const OpenItem *item = &g_array_index(items, OpenItem, i);
        const Tenant *tenant = reconciled_tenant(run, item->tenant_id);
        if (tenant != NULL &&
            run->now - item->since > (orders ? tenant->order_limit : tenant->alert_limit) &&
            !find(run, tenant->id, kind, item->subject, error))
            return false;
    }
    return items != NULL;
}

static bool find_sites(Run *run, GError **error)
{
    InboundProgress progress;
    g_autoptr(GHashTable) sites = sites_read(run->store, NULL, error);
    if (sites == NULL || !inbound_progress_read(run->store, &progress, error))
        return false;
    g_autoptr(GPtrArray) ids = text_sorted_keys(sites);
    for (guint i = 0; i < ids->len; i++) {
        const char *id = ids->pdata[i];
        ShardProgress shard = shard_progress(&progress, catalogue_shard(run->store, id));
        SiteState state = site_state(sites_find(sites, id), shard.caught_up_at);
        if ((state == SITE_SILENT || state == SITE_MISMATCHED) &&
            reconciled_tenant(run, id) != NULL &&
            !find(run, id, state == SITE_SILENT ? "silent_site" : "mismatched_site", id, error))
            return false;
    }
    return true;
}

/* A tenant's own is a finding whatever its workflows. The centre's is, where someone is told. */
static bool find_hold(Run *run, const Hold *hold, GError **error)
{
    const char *cause = hold_cause_name(hold->cause);
    if (!hold_is_of_centre(hold))
        return find(run, hold->tenant_id, "messages_held", cause, error);
    g_autoptr(GPtrArray) ids = text_sorted_keys(run->store->tenants);
    for (guint i = 0; i < ids->len; i++) {
        const Tenant *tenant = catalogue_tenant(run->store, ids->pdata[i], NULL);
        if (tenant->findings_contact != NULL && hold_concerns(hold, tenant->id, tenant->shard) &&
            !find(run, tenant->id, "messages_held", cause, error))
            return false;
    }
    return true;
}

static bool find_holds(Run *run, const Doubts *doubts, GError **error)
{
    for (guint i = 0; i < doubts->holds->len; i++) {
        const Hold *hold = &g_array_index(doubts->holds, Hold, i);
        if (doubts_hold_stops_sending(doubts, hold) && doubts->now - hold->since >= HOLD_REPORTED &&
            !find_hold(run, hold, error))
            return false;
    }
    return true;
}

bool reconcile(Store *store, GError **error)
{
    g_autoptr(GPtrArray) causes = findings_open_causes(store, error);
    g_auto(Doubts) doubts = {0};
    if (causes == NULL || !holds_read_doubts(store, &doubts, error))
        return false;
    g_autoptr(GHashTable) unseen = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < causes->len; i++)
        g_hash_table_add(unseen, causes->pdata[i]);

    Run run = {store, doubts_planning_time(&doubts), unseen, 0};
    if (!find_overdue(&run, false, error) || !find_holds(&run, &doubts, error) ||
        !find_sites(&run, error) || !find_overdue(&run, true, error))
        return false;
    g_autoptr(GPtrArray) gone = text_sorted_keys(unseen);
    g_autoptr(GPtrArray) closing = text_slice(gone, 0, MOST_CHANGES);
    return findings_close(store, closing, error);
}
