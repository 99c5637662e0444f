#include "plugin-agent/openmrs/snapshot.h"

#include "common/base/text.h"
#include "common/protocol/event.h"
#include "common/protocol/status_group.h"
#include "plugin-agent/openmrs/cell.h"
#include "plugin-agent/openmrs/merges.h"
#include "plugin-agent/openmrs/query.h"

void seen_appointment_free(SeenAppointment *seen)
{
    if (seen == NULL)
        return;
    g_free(seen->uuid);
    facts_clear(&seen->facts);
    g_free(seen);
}

bool seen_appointment_matters_since(const SeenAppointment *seen, Instant since)
{
    if (seen->voided)
        return false;
    if (seen->facts.start.at == NEVER)
        return !status_group_is_closed(status_group_of(seen->facts.status));
    return seen->facts.start.at >= since;
}

/* Takes a name and a uuid. True if the setting leaves them out. */
static bool take_named(SqlRows *rows, char **name, char **uuid, const Snapshot *snapshot,
                       const char *setting)
{
    *name = cell_take_text(rows);
    *uuid = cell_take_text(rows);
    return exclusions_cover(snapshot->exclusions, setting, *name, *uuid);
}

static char *take_choice(SqlRows *rows)
{
    g_autofree char *stored = cell_take_text(rows);
    char *concept_name = cell_take_text(rows);
    return concept_name != NULL ? concept_name : g_steal_pointer(&stored);
}

static Answer take_answer(SqlRows *rows, const Snapshot *snapshot, const Detail *detail)
{
    g_autofree char *stored = cell_take_text(rows);
    g_autofree char *concept_name = cell_take_text(rows);
    if (stored == NULL)
        return ANSWER_UNSTATED;
    const Layout *layout = snapshot->layout;
    const char *yes = snapshot->config->consent_yes;
    if (detail->coded && text_equal(stored, layout->true_concept))
        return ANSWER_YES;
    /* Concept ids differ between sites, so the concept's own word comes first. */
    if (text_list_has("no,false", concept_name))
        return ANSWER_NO;
    return text_list_has(yes, stored) || text_list_has(yes, concept_name) ? ANSWER_YES : ANSWER_NO;
}

static void take_patient(SqlRows *rows, const Snapshot *snapshot, Facts *facts)
{
    facts->patient_uuid = cell_take_text(rows);
    bool dead = sql_take_bool(rows);
    bool voided = sql_take_bool(rows);
    if (dead)
        facts->patient_state = PATIENT_DECEASED;
    else if (voided)
        facts->patient_state = PATIENT_VOIDED;
    else if (facts->patient_uuid != NULL)
        facts->patient_state = PATIENT_ACTIVE;
    facts->patient_name = cell_take_text(rows);
    facts->patient_identifier = cell_take_text(rows);
    facts->phone = cell_take_text(rows);
    facts->alternate_phone = cell_take_text(rows);
    facts->email = cell_take_text(rows);
    facts->language = take_choice(rows);
    facts->channel = take_choice(rows);
    facts->consent = take_answer(rows, snapshot, &snapshot->layout->consent);
    facts->call_only = take_answer(rows, snapshot, &snapshot->layout->call_only);
    facts->merged_uuids = merges_take_uuids(rows);
}

static SeenAppointment *take_appointment(SqlRows *rows, const Snapshot *snapshot)
{
    const AgentConfig *config = snapshot->config;
    SeenAppointment *seen = g_new0(SeenAppointment, 1);
    Facts *facts = &seen->facts;
    seen->row_id = sql_take_int(rows);
    seen->uuid = cell_take_uuid(rows);
    seen->voided = sql_take_bool(rows);
    facts->start = cell_take_time(rows, config->openmrs_zone);
    facts->end = cell_take_time(rows, config->openmrs_zone);
    facts->status = cell_take_text(rows);
    if (facts->status != NULL && g_utf8_strlen(facts->status, -1) > STATUS_LIMIT)
        *g_utf8_offset_to_pointer(facts->status, STATUS_LIMIT) = '\0';
    facts->instructions = cell_take_text(rows);
    if (!config->send_comments)
        text_replace(&facts->instructions, NULL);
    bool service_excluded =
        take_named(rows, &facts->service, &facts->service_uuid, snapshot, EXCLUDE_SERVICES);
    bool confidential = sql_take_bool(rows);
    if (confidential)
        text_replace(&facts->service, NULL);
    g_autofree char *location_uuid = NULL;
    bool location_excluded =
        take_named(rows, &facts->location, &location_uuid, snapshot, EXCLUDE_LOCATIONS);
    facts->replaces_uuid = cell_take_uuid(rows);
    take_patient(rows, snapshot, facts);
    if (snapshot->visits != NULL)
        visits_take(snapshot->visits, rows, facts);
    if (service_excluded || location_excluded) {
        seen->voided = true;
        seen->excluded_by = service_excluded ? EXCLUDE_SERVICES : EXCLUDE_LOCATIONS;
        seen->excluded_start = facts->start.at;
        facts_clear(facts);
        facts->status = g_strdup(EXCLUDED_STATUS);
    }
    return seen;
}

static bool visit_rows(Snapshot *snapshot, Module module, const char *query, SeenVisitor *visit,
                       void *context, GError **error)
{
    g_autoptr(SqlRows) rows = sql_stream(snapshot->sql, query, NULL, error);
    if (rows == NULL)
        return false;
    while (sql_next(rows)) {
        g_autoptr(SeenAppointment) seen = take_appointment(rows, snapshot);
        seen->module = module;
        if (seen->uuid == NULL)
            snapshot->unusable_rows++;
        else if (!visit(g_steal_pointer(&seen), context, error))
            return false;
    }
    return sql_rows_complete(rows, error);
}

static GString *begin_query(const Snapshot *snapshot, Module module, VisitFloors floors)
{
    g_autofree char *more =
        snapshot->visits != NULL ? visits_columns(snapshot->visits, module, floors) : g_strdup("");
    return query_appointments(snapshot->layout, module, more);
}

bool snapshot_read_between(Snapshot *snapshot, Instant since, Instant until, SeenVisitor *visit,
                           void *context, GError **error)
{
    Zone *zone = snapshot->config->openmrs_zone;
    VisitFloors floors = {0};
    if (snapshot->visits != NULL &&
        !visits_find_floors(snapshot->visits, snapshot->sql, since, &floors, error))
        return false;
    for (Module module = 0; module < MODULE_COUNT; module++) {
        if (!layout_has_module(snapshot->layout, module))
            continue;
        const char *start = query_start_column(module);
        g_autoptr(GString) query = begin_query(snapshot, module, floors);
        g_string_append_printf(query, "%s >= '%s:00' AND %s < '%s:00'", start,
                               zone_format(zone, since).text, start, zone_format(zone, until).text);
        if (!visit_rows(snapshot, module, query->str, visit, context, error))
            return false;
    }
    return true;
}

static GString *query_since(const Snapshot *snapshot, Module module, Instant since)
{
    TimeText wall = zone_format(snapshot->config->openmrs_zone, since);
    const char *start = query_start_column(module);
    GString *query = begin_query(snapshot, module, (VisitFloors){0});
    g_string_append_printf(query, "(%s >= '%s:00' OR %s IS NULL OR %s < '1970-01-01 00:00:01')",
                           start, wall.text, start, start);
    return query;
}

bool snapshot_read_since(Snapshot *snapshot, Instant since, SeenVisitor *visit, void *context,
                         GError **error)
{
    for (Module module = 0; module < MODULE_COUNT; module++) {
        if (!layout_has_module(snapshot->layout, module))
            continue;
        if (!sql_query_int(snapshot->sql, query_newest_row(module), NULL,
                           &snapshot->newest_rows[module], error))
            return false;
        g_autoptr(GString) query = query_since(snapshot, module, since);
        if (!visit_rows(snapshot, module, query->str, visit, context, error))
            return false;
    }
    return true;
}

bool snapshot_look_up(Snapshot *snapshot, const GPtrArray *uuids, SeenVisitor *visit, void *context,
                      GError **error)
{
    for (Module module = 0; module < MODULE_COUNT; module++) {
        if (!layout_has_module(snapshot->layout, module))
            continue;
        g_autoptr(GString) query = begin_query(snapshot, module, (VisitFloors){0});
        sql_append(snapshot->sql, query, "a.uuid IN (?)", VALUES(as_texts(uuids)));
        if (!visit_rows(snapshot, module, query->str, visit, context, error))
            return false;
    }
    return true;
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
    for (Module module = 0; module < MODULE_COUNT; module++) {
        if (!layout_has_module(snapshot->layout, module))
            continue;
        g_autoptr(GString) query = query_since(snapshot, module, since);
        sql_append(snapshot->sql, query, " AND (a.patient_id IN (?) OR p.person_id IN (?))",
                   VALUES(as_texts(ids), as_texts(ids)));
        g_string_append_printf(query, " ORDER BY %s", query_start_column(module));
        if (!visit_rows(snapshot, module, query->str, visit, context, error))
            return false;
    }
    return true;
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

bool snapshot_watch_visits(Snapshot *snapshot, Instant now, GError **error)
{
    snapshot->visit_sources =
        visit_sources_discover(snapshot->sql, snapshot->layout, snapshot->config, error);
    if (snapshot->visit_sources == NULL || snapshot->visit_sources->problem != NULL)
        return snapshot->visit_sources != NULL;
    snapshot->visits = visits_open(snapshot->sql, snapshot->layout, snapshot->visit_sources,
                                   snapshot->config, now, error);
    return snapshot->visits != NULL;
}

void snapshot_free(Snapshot *snapshot)
{
    if (snapshot == NULL)
        return;
    g_ptr_array_unref(snapshot->exclusions);
    visits_free(snapshot->visits);
    visit_sources_free(snapshot->visit_sources);
    layout_free(snapshot->layout);
    sql_free(snapshot->sql);
    g_free(snapshot);
}
