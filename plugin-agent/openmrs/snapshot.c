#include "plugin-agent/openmrs/snapshot.h"

#include "common/base/text.h"
#include "plugin-agent/openmrs/merges.h"
#include "plugin-agent/openmrs/pass.h"
#include "plugin-agent/openmrs/query.h"

static bool make_pass(Pass pass, GError **error)
{
    Snapshot *snapshot = pass.snapshot;
    g_autoptr(Twins) twins =
        twins_new(snapshot->layout, snapshot->config, snapshot->exclusions, snapshot->memory);
    pass.twins = twins;
    if (snapshot->leads != NULL && snapshot->reads_return_dates &&
        !pass_read_return_dates(&pass, error))
        return false;
    for (Module module = 0; module < MODULE_COUNT; module++)
        if (layout_has_module(snapshot->layout, module) &&
            !pass_read_bookings(&pass, module, error))
            return false;
    return true;
}

bool snapshot_read_between(Snapshot *snapshot, Instant since, Instant until, SeenVisitor *visit,
                           void *context, GError **error)
{
    Pass pass = {snapshot, .since = since, .until = until, .visit = visit, .context = context};
    return (snapshot->visits == NULL ||
            visits_find_floors(snapshot->visits, snapshot->sql, since, &pass.floors, error)) &&
           make_pass(pass, error);
}

bool snapshot_read_since(Snapshot *snapshot, Instant since, SeenVisitor *visit, void *context,
                         GError **error)
{
    for (Module module = 0; module < MODULE_COUNT; module++)
        if (layout_has_module(snapshot->layout, module) &&
            !sql_query_int(snapshot->sql, query_newest_row(module), NULL,
                           &snapshot->newest_rows[module], error))
            return false;
    return make_pass((Pass){snapshot, .since = since, .visit = visit, .context = context}, error);
}

bool snapshot_look_up(Snapshot *snapshot, const GPtrArray *uuids, SeenVisitor *visit, void *context,
                      GError **error)
{
    return make_pass((Pass){snapshot, .uuids = uuids, .visit = visit, .context = context}, error);
}

static GPtrArray *find_patient_ids(Snapshot *snapshot, const char *identifier, GError **error)
{
    g_autoptr(GString) query = g_string_new(NULL);
    const Value *wanted = VALUES(as_text(identifier));
    sql_append(snapshot->sql, query, "SELECT person_id FROM person WHERE uuid = ?", wanted);
    if (layout_has(snapshot->layout, "patient_identifier"))
        sql_append(snapshot->sql, query,
                   " UNION SELECT patient_id FROM patient_identifier WHERE identifier = ?", wanted);
    return sql_query_texts(snapshot->sql, query->str, NULL, error);
}

bool snapshot_read_patient(Snapshot *snapshot, const char *identifier, Instant since,
                           SeenVisitor *visit, void *context, GError **error)
{
    g_autoptr(GPtrArray) ids = find_patient_ids(snapshot, identifier, error);
    if (ids == NULL)
        return false;
    if (ids->len == 0)
        return fail(
            error, ERROR_MISSING,
            "OpenMRS has no patient with that identifier or uuid; copy it from their chart");
    return make_pass(
        (Pass){snapshot, .since = since, .patients = ids, .visit = visit, .context = context},
        error);
}

Snapshot *snapshot_open(const AgentConfig *config, GError **error)
{
    g_autoptr(Snapshot) snapshot = g_new0(Snapshot, 1);
    snapshot->config = config;
    snapshot->exclusions = exclusions_from_config(config);
    snapshot->sql = agent_config_connect(config, config->openmrs, error);
    /* Under SERIALIZABLE, which a site may have as its default, a plain SELECT takes locks. */
    if (snapshot->sql == NULL ||
        !sql_run(snapshot->sql, "SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ", NULL,
                 error) ||
        !sql_run(snapshot->sql, MERGES_SESSION_SETUP, NULL, error) ||
        !sql_run(snapshot->sql, "START TRANSACTION WITH CONSISTENT SNAPSHOT", NULL, error))
        return NULL;
    snapshot->layout = layout_discover(snapshot->sql, config, error);
    return snapshot->layout != NULL ? g_steal_pointer(&snapshot) : NULL;
}

static bool is_excluded_type(const Snapshot *snapshot, const char *name_or_uuid)
{
    g_autofree char *list = layout_encounter_type_ids(snapshot->layout, name_or_uuid);
    g_autoptr(GPtrArray) ids = text_split_list(list);
    for (guint i = 0; i < ids->len; i++) {
        const CatalogueRow *type =
            layout_encounter_type(snapshot->layout, g_ascii_strtoll(ids->pdata[i], NULL, 10));
        if (exclusions_cover(snapshot->exclusions, EXCLUDE_SERVICES, type->name, type->uuid))
            return true;
    }
    return false;
}

bool snapshot_watch_visits(Snapshot *snapshot, const GPtrArray *asked_types, Instant now,
                           GError **error)
{
    snapshot->visit_sources = visit_sources_discover(snapshot->layout, snapshot->config);
    if (snapshot->visit_sources->problem != NULL)
        return true;
    g_autoptr(GPtrArray) allowed = g_ptr_array_new();
    for (guint i = 0; asked_types != NULL && i < asked_types->len; i++)
        if (!is_excluded_type(snapshot, asked_types->pdata[i]))
            g_ptr_array_add(allowed, asked_types->pdata[i]);
    snapshot->visits = visits_open(snapshot->sql, snapshot->layout, snapshot->visit_sources,
                                   snapshot->config, allowed, now, error);
    return snapshot->visits != NULL;
}

void snapshot_free(Snapshot *snapshot)
{
    if (snapshot == NULL)
        return;
    g_ptr_array_unref(snapshot->exclusions);
    return_leads_unref(snapshot->leads);
    visits_free(snapshot->visits);
    visit_sources_free(snapshot->visit_sources);
    layout_free(snapshot->layout);
    sql_free(snapshot->sql);
    g_free(snapshot);
}
