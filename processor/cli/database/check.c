
#include "common/base/text.h"
#include "processor/cli/database/check_brokers.h"
#include "processor/clinical/s3.h"
#include "processor/rules/text/text_review.h"
#include "processor/store/database/schema.h"
#include "processor/store/database/server_settings.h"
#include "processor/store/sending/send_limits.h"
#include "processor/store/site/sites.h"
#include "processor/store/tenant/catalogue.h"
#include "processor/views/site/site_findings.h"
#include "processor/web/web_server.h"

#define CERTIFICATE_WARNING (14 * DAY)

static void check_providers(CheckReport *report, const Store *store, const SendLimits *limits)
{
    g_autoptr(GPtrArray) names = text_sorted_keys(store->providers);
    if (names->len == 0)
        check_report_add(report, "providers", VERDICT_WARNING,
                         "none; run `clinicwire provider add`");
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        const Circuit *circuit = send_limits_circuit(limits, name);
        g_autofree char *problem = setup_warnings_provider_problem(store, name);
        if (problem != NULL)
            continue;
        if (circuit != NULL && circuit_is_down(circuit))
            check_report_add(report, "providers", VERDICT_FAILED,
                             "%s is down (%s); try `clinicwire provider test`", name,
                             circuit->problem);
        else if (circuit != NULL)
            check_report_add(report, "providers", circuit->paused ? VERDICT_WARNING : VERDICT_OK,
                             "%s is %s", name, circuit_state_name(circuit));
    }
}

static void check_storage(CheckReport *report, const Store *store)
{
    bool needed = store->config->s3_url != NULL;
    g_autoptr(GPtrArray) ids = text_sorted_keys(store->tenants);
    for (guint i = 0; i < ids->len; i++)
        needed = needed || (catalogue_tenant(store, ids->pdata[i], NULL)->workflows &
                            WORKFLOW_DISCHARGE) != 0;
    g_autoptr(GError) error = NULL;
    if (needed && s3_check(store->config, &error))
        check_report_add(report, "storage", VERDICT_OK,
                         "the bucket is there, and accepts the keys");
    else if (needed)
        check_report_add(report, "storage", VERDICT_FAILED, "%s", error->message);
}

static void check_calendars(CheckReport *report, const Store *store)
{
    g_autoptr(GPtrArray) ids = text_sorted_keys(store->tenants);
    for (guint i = 0; i < ids->len; i++) {
        const Tenant *tenant = catalogue_tenant(store, ids->pdata[i], NULL);
        g_autofree char *warning = text_review_calendar(tenant, instant_now());
        if (warning != NULL)
            check_report_add(report, "calendar", VERDICT_WARNING, "%s: %s", tenant->id, warning);
    }
}

static void report_warning(const SetupWarning *warning, void *report)
{
    check_report_add(report, warning->subject,
                     warning->stops_work ? VERDICT_FAILED : VERDICT_WARNING, "%s", warning->words);
}

typedef struct {
    CheckReport *report;
    const char *tenant_id;
} SiteReport;

static void report_finding(const SetupWarning *finding, void *context)
{
    const SiteReport *site = context;
    g_autofree char *words = g_strconcat(site->tenant_id, ": ", finding->words, NULL);
    report_warning(&(SetupWarning){finding->subject, finding->stops_work, .words = words},
                   site->report);
}

static void check_sites(CheckReport *report, Store *store)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GHashTable) sites = sites_read(store, NULL, &error);
    if (sites == NULL) {
        check_report_add(report, "database", VERDICT_FAILED, "%s", error->message);
        return;
    }
    g_autoptr(GHashTable) counts = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) ids = text_sorted_keys(sites);
    for (guint i = 0; i < ids->len; i++) {
        const Site *site = sites_find(sites, ids->pdata[i]);
        site_findings_list(site, true, report_finding, &(SiteReport){report, ids->pdata[i]});
        char *name = (char *)site->last.distribution;
        int count = GPOINTER_TO_INT(g_hash_table_lookup(counts, name));
        if (*name != '\0')
            g_hash_table_insert(counts, name, GINT_TO_POINTER(count + 1));
    }
    g_autoptr(GPtrArray) names = text_sorted_keys(counts);
    for (guint i = 0; i < names->len; i++)
        check_report_add(report, "sites", VERDICT_OK, "%d with %s",
                         GPOINTER_TO_INT(g_hash_table_lookup(counts, names->pdata[i])),
                         (char *)names->pdata[i]);
}

static void check_durability(CheckReport *report, Store *store)
{
    g_autoptr(GError) error = NULL;
    Durability durability = {0};
    if (!server_settings_read_durability(store, &durability, &error)) {
        check_report_add(report, "durability", VERDICT_WARNING, "%s", error->message);
        return;
    }
    if (durability_stops_writes(durability))
        check_report_add(report, "replication", VERDICT_FAILED,
                         "no replica is connected, so every write waits; run `replication follow` "
                         "on the other server, or `replication alone` on this one");
    g_autoptr(GPtrArray) faults = durability_faults(durability);
    for (guint i = 0; i < faults->len; i++)
        check_report_add(report, "durability", VERDICT_WARNING, "%s", (char *)faults->pdata[i]);
    if (faults->len == 0)
        check_report_add(report, "durability", VERDICT_OK, "each commit is flushed to disk");
}

/* Gives the database if it can be used. */
static Store *check_database(CheckReport *report, const CentreConfig *config)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Store) store = store_open(config, &error);
    g_autoptr(SendLimits) limits = store != NULL ? send_limits_read_circuits(store, &error) : NULL;
    if (limits == NULL) {
        check_report_add(report, "database", VERDICT_FAILED, "%s", error->message);
        return NULL;
    }
    check_report_add(report, "database", VERDICT_OK, "schema %d at %s, with %u tenants",
                     schema_version(), config->database->label, g_hash_table_size(store->tenants));
    check_report_add(report, "master key", VERDICT_OK, "%s opens it", config->key_file);
    check_durability(report, store);
    check_providers(report, store, limits);
    if (!setup_warnings_list(store, report_warning, report, &error))
        check_report_add(report, "database", VERDICT_FAILED, "%s", error->message);
    check_sites(report, store);
    check_calendars(report, store);
    check_storage(report, store);
    return g_steal_pointer(&store);
}

static void check_address_for_sites(CheckReport *report, const CentreConfig *config)
{
    const GPtrArray *endpoints = config->external.target.endpoints;
    if (config->agent_broker_address == NULL && endpoints != NULL &&
        endpoint_is_local(endpoints->pdata[0]))
        check_report_add(report, "address for sites", VERDICT_WARNING,
                         "agents are told a loopback address; for other machines, set "
                         "agent_broker_address");
}

static void check_web(CheckReport *report, const CentreConfig *config)
{
    g_autoptr(GError) error = NULL;
    Instant expires = INSTANT_MAX;
    if (config->public_url == NULL)
        check_report_add(report, "public_url", VERDICT_WARNING,
                         "not set, so no receipt or reply can come back");
    if (config->http_listen == NULL)
        check_report_add(report, "web", VERDICT_WARNING,
                         "http_listen is not set, so there is no dashboard");
    else if (!web_server_check(config, &expires, &error))
        check_report_add(report, "web", VERDICT_FAILED, "%s", error->message);
    else if (expires - instant_now() < CERTIFICATE_WARNING)
        check_report_add(report, "web", expires > instant_now() ? VERDICT_WARNING : VERDICT_FAILED,
                         "its certificate ends at %s; renew tls_cert_file, and restart the role",
                         instant_format(expires).text);
    else
        check_report_add(report, "web", VERDICT_OK, "is set to listen on %s", config->http_listen);
}

static bool check(const Args *args, GError **error)
{
    g_autoptr(CentreConfig) config = centre_config_load(args, error);
    if (config == NULL)
        return false;
    CheckReport report = {.json = args_switch(args, "json")};
    g_autoptr(Store) store = check_database(&report, config);
    check_brokers(&report, config, store);
    check_address_for_sites(&report, config);
    check_web(&report, config);
    return check_report_conclude(&report, error);
}

const Command COMMAND_CHECK = {
    .name = "check",
    .summary = "Test each setting and server, and name each fix.",
    .example = "check",
    .flags = FLAGS(JSON_FLAG),
    .run = check,
};
