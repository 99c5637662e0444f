#include "processor/views/site/gauges.h"

#include "common/base/text.h"
#include "processor/store/database/figures.h"
#include "processor/store/site/sites.h"
#include "processor/store/tenant/catalogue.h"
#include "processor/views/site/centre_figures.h"
#include "processor/views/site/overview.h"
#include "processor/views/site/setup_warnings.h"

/* clang-format off */
static const Metric WAITING = {"clinicwire_messages_waiting", "Messages that are scheduled or queued."};
static const Metric OVERDUE = {"clinicwire_messages_overdue", "Those that should have gone over a minute ago."};
static const Metric DEAD = {"clinicwire_dead_letters", "Messages whose attempts ran out."};
static const Metric REJECTED = {"clinicwire_rejected_events", "Events that were refused and are still kept."};
static const Metric REPLIES = {"clinicwire_replies_waiting", "Replies that need a person."};
static const Metric ALERTS = {"clinicwire_alerts_unacknowledged", "Critical results that nobody has acknowledged."};
static const Metric DISCHARGES = {"clinicwire_discharges_waiting", "Summaries that are yet to be stored, or deleted from storage."};
static const Metric FINDINGS = {"clinicwire_findings_open", "Safety findings that have not closed."};
static const Metric LAG = {"clinicwire_inbound_lag_seconds", "How long ago inbound was last caught up."};
static const Metric SITES = {"clinicwire_sites", "Sites in each state."};
static const Metric SILENCE = {"clinicwire_site_silent_seconds", "How long a silent site has been so, or 0."};
static const Metric BACKLOG = {"clinicwire_site_backlog_events", "Events that wait at a site."};
static const Metric BUDGET = {"clinicwire_budget_used_ratio", "How much of a tenant's monthly budget is used."};
static const Metric TROUBLE = {"clinicwire_site_out_of_step", "1 while a site is behind or mismatched."};
static const Metric EXCLUSIONS = {"clinicwire_unmatched_exclusions", "Services and locations that sites are to exclude, and cannot find."};
static const Metric TIMES = {"clinicwire_site_times_in_doubt", "Bookings whose texts are held, because OpenMRS saved them in another time zone."};
static const Metric SHARED = {"clinicwire_shared_phones", "Numbers that get nothing because so many patients have them."};
static const Metric HOLDS = {"clinicwire_holds", "Holds that are in force, by cause."};
static const Metric HOLD_AGE = {"clinicwire_hold_seconds", "How long the oldest hold of each cause has lasted, or 0."};
static const Metric PROVIDER_UP = {"clinicwire_provider_up", "0 while a provider's circuit is open."};
/* clang-format on */

static void measure_sites(const Overview *overview, Metrics *metrics)
{
    for (SiteState state = SITE_SILENT; state <= SITE_IN_SYNC; state++)
        metrics_set(metrics, &SITES, FIELDS({"state", as_text(site_state_name(state))}), 0);

    g_autoptr(GPtrArray) ids = text_sorted_keys(overview->store->tenants);
    for (guint i = 0; i < ids->len; i++) {
        const Tenant *tenant = catalogue_tenant(overview->store, ids->pdata[i], NULL);
        const Site *site = sites_find(overview->sites, tenant->id);
        const Field *label = FIELDS({"tenant", as_text(tenant->id)});
        Instant caught_up_at = overview_caught_up_at(overview, tenant->shard);
        SiteState state = site_state(site, caught_up_at);
        Duration silence = state == SITE_SILENT ? caught_up_at - site->in_touch_at : 0;
        metrics_add(metrics, &SITES, FIELDS({"state", as_text(site_state_name(state))}), 1);
        metrics_set(metrics, &SILENCE, label, (double)silence / SECOND);
        metrics_set(metrics, &BACKLOG, label, (double)site->last.backlog);
        metrics_set(metrics, &TROUBLE, label, state == SITE_BEHIND || state == SITE_MISMATCHED);
        metrics_set(metrics, &TIMES, label, (double)site->last.times_in_doubt);
        metrics_add(metrics, &EXCLUSIONS, NULL, (double)site->last.unmatched_exclusions);
        metrics_add(metrics, &SHARED, NULL, (double)overview_shared_phones(overview, tenant->id));
        if (tenant->monthly_budget > 0)
            metrics_set(metrics, &BUDGET, label,
                        (double)send_limits_segments_used(overview->limits, tenant) /
                            (double)tenant->monthly_budget);
    }
}

static void measure_holds(const Overview *overview, Metrics *metrics)
{
    for (HoldCause cause = 0; cause < HOLD_CAUSE_COUNT; cause++) {
        int count = 0;
        Duration age = 0;
        for (guint i = 0; i < overview->holds->len; i++) {
            const Hold *hold = &g_array_index(overview->holds, Hold, i);
            if (hold->cause != cause || hold->released)
                continue;
            count++;
            age = MAX(age, instant_now() - hold->since);
        }
        const Field *label = FIELDS({"cause", as_text(hold_cause_name(cause))});
        metrics_set(metrics, &HOLDS, label, count);
        metrics_set(metrics, &HOLD_AGE, label, (double)age / SECOND);
    }
}

static void measure_providers(const Overview *overview, Metrics *metrics)
{
    g_autoptr(GPtrArray) names = text_sorted_keys(overview->store->providers);
    for (guint i = 0; i < names->len; i++)
        metrics_set(metrics, &PROVIDER_UP, FIELDS({"provider", as_text(names->pdata[i])}),
                    !circuit_is_down(send_limits_circuit(overview->limits, names->pdata[i])));
}

static bool measure_backlog(Store *store, Metrics *metrics, GError **error)
{
    g_autoptr(Json) figure = centre_figure_get(store, FIGURE_BACKLOG, error);
    Backlog backlog = {0};
    if (figure == NULL || !json_read_count(figure, "waiting", INT64_MAX, &backlog.waiting, error) ||
        !json_read_count(figure, "overdue", INT64_MAX, &backlog.overdue, error))
        return false;
    metrics_set(metrics, &WAITING, NULL, (double)backlog.waiting);
    metrics_set(metrics, &OVERDUE, NULL, (double)backlog.overdue);
    return true;
}

bool gauges_measure(Store *store, Metrics *metrics, GError **error)
{
    g_autoptr(GPtrArray) tenant_ids = catalogue_all_ids(store);
    g_auto(Overview) overview = {0};
    Totals totals;
    if (!overview_take(&overview, store, tenant_ids, error) ||
        !figures_totals(store, &totals, error) || !measure_backlog(store, metrics, error))
        return false;

    metrics_set(metrics, &DEAD, NULL, (double)totals.dead_letters);
    metrics_set(metrics, &REJECTED, NULL, (double)totals.rejected);
    metrics_set(metrics, &REPLIES, NULL, (double)totals.replies);
    metrics_set(metrics, &ALERTS, NULL, (double)totals.alerts);
    metrics_set(metrics, &DISCHARGES, NULL, (double)totals.discharges);
    metrics_set(metrics, &FINDINGS, NULL, (double)totals.findings);
    Instant caught_up_at = overview_caught_up_at(&overview, ALL_SHARDS);
    if (caught_up_at != NEVER)
        metrics_set(metrics, &LAG, NULL, (double)(instant_now() - caught_up_at) / SECOND);
    measure_sites(&overview, metrics);
    measure_holds(&overview, metrics);
    measure_providers(&overview, metrics);
    return setup_warnings_measure(store, metrics, error);
}
