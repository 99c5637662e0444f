#include "plugin-agent/openmrs/pass.h"

#include "common/base/text.h"
#include "plugin-agent/openmrs/cell.h"
#include "plugin-agent/openmrs/local_time.h"
#include "plugin-agent/openmrs/noted_times.h"
#include "plugin-agent/openmrs/patient_columns.h"
#include "plugin-agent/openmrs/query.h"

/* Takes the service and the location. It gives the setting that leaves either out, or NULL. */
static const char *take_service_and_location(SqlRows *rows, const Snapshot *snapshot, Facts *facts)
{
    facts->service = cell_take_text(rows);
    facts->service_uuid = cell_take_text(rows);
    bool confidential = sql_take_bool(rows);
    facts->location = cell_take_text(rows);
    g_autofree char *location_uuid = cell_take_text(rows);
    const char *setting = NULL;
    if (exclusions_cover(snapshot->exclusions, EXCLUDE_LOCATIONS, facts->location, location_uuid))
        setting = EXCLUDE_LOCATIONS;
    if (exclusions_cover(snapshot->exclusions, EXCLUDE_SERVICES, facts->service,
                         facts->service_uuid))
        setting = EXCLUDE_SERVICES;
    if (confidential)
        text_replace(&facts->service, NULL);
    return setting;
}

static void take_kind(SqlRows *rows, Facts *facts)
{
    facts->kind = cell_take_text(rows);
    facts->video_link = cell_take_text(rows);
    if (!facts_kind_is(facts, VIRTUAL))
        text_replace(&facts->video_link, NULL);
    if (!facts_kind_is(facts, VIRTUAL) && !facts_kind_is(facts, WALK_IN))
        text_replace(&facts->kind, NULL);
}

/* Once its day has passed, the hour that a booking had no longer matters. */
static void take_note(SqlRows *rows, const Snapshot *snapshot, SeenAppointment *seen)
{
    const AgentConfig *config = snapshot->config;
    const char *note = sql_take_text(rows);
    if (note != NULL && seen->uuid != NULL &&
        seen->facts.start.at >= agent_config_midnight(config, instant_now(), 0))
        seen->to_remember.agreed_note =
            noted_times_judge(note, config, snapshot->memory, seen->uuid, &seen->facts);
}

static SeenAppointment *take_booking(SqlRows *rows, const Pass *pass, Module module)
{
    const Snapshot *snapshot = pass->snapshot;
    const AgentConfig *config = snapshot->config;
    SeenAppointment *seen = g_new0(SeenAppointment, 1);
    Facts *facts = &seen->facts;
    seen->module = module;
    seen->row_id = sql_take_int(rows);
    seen->uuid = cell_take_uuid(rows);
    seen->voided = sql_take_bool(rows);
    facts->start = cell_take_time(rows, config->openmrs_zone);
    facts->end = cell_take_time(rows, config->openmrs_zone);
    g_autofree char *status = cell_take_text(rows);
    facts->status = text_shortened(status, STATUS_LIMIT);
    facts->instructions = cell_take_text(rows);
    if (!config->send_comments)
        text_replace(&facts->instructions, NULL);
    const char *excluded_by = take_service_and_location(rows, snapshot, facts);
    facts->replaces_uuid = cell_take_uuid(rows);
    take_note(rows, snapshot, seen);
    take_kind(rows, facts);
    facts->booked_on = local_day_as_fact(local_day_take(rows, config));
    facts->all_day = local_time_is_made_up(config, snapshot->layout, facts->start.at);
    twins_apply(pass->twins, seen);
    patient_columns_take(rows, snapshot->layout, config, facts);
    if (snapshot->visits != NULL)
        visits_take(snapshot->visits, rows, facts);
    seen_appointment_exclude(seen, excluded_by);
    return seen;
}

static GString *begin_query(const Pass *pass, Module module)
{
    const Snapshot *snapshot = pass->snapshot;
    const AgentConfig *config = snapshot->config;
    if (snapshot->visits == NULL)
        return query_appointments(snapshot->layout, config, module, "");
    Instant now = instant_now();
    g_autofree char *own = local_day_of(config, query_start_column(module), now);
    g_autofree char *typed =
        local_day_of(config, query_column_if_any(snapshot->layout, module, "date_created"), now);
    const VisitSubject subject = {own, typed, .has_audit = module == MODULE_APPOINTMENTS};
    g_autofree char *more = visits_columns(snapshot->visits, subject, pass->floors);
    return query_appointments(snapshot->layout, config, module, more);
}

static void append_choice(GString *query, const Pass *pass, Module module)
{
    Sql *sql = pass->snapshot->sql;
    Zone *zone = pass->snapshot->config->openmrs_zone;
    const char *start = query_start_column(module);
    if (pass->uuids != NULL) {
        sql_append(sql, query, "a.uuid IN (?)", VALUES(as_texts(pass->uuids)));
        return;
    }
    g_string_append_printf(query, "(%s >= '%s:00'", start, zone_format(zone, pass->since).text);
    if (pass->until != NEVER)
        g_string_append_printf(query, " AND %s < '%s:00')", start,
                               zone_format(zone, pass->until).text);
    else
        g_string_append_printf(query, " OR %s IS NULL OR %s < '1970-01-01 00:00:01')", start,
                               start);
    if (pass->patients == NULL)
        return;
    sql_append(sql, query, " AND (a.patient_id IN (?) OR p.person_id IN (?))",
               VALUES(as_texts(pass->patients), as_texts(pass->patients)));
    g_string_append_printf(query, " ORDER BY %s", start);
}

bool pass_read_bookings(const Pass *pass, Module module, GError **error)
{
    g_autoptr(GString) query = begin_query(pass, module);
    append_choice(query, pass, module);
    g_autoptr(SqlRows) rows = sql_stream(pass->snapshot->sql, query->str, NULL, error);
    if (rows == NULL)
        return false;
    while (sql_next(rows)) {
        g_autoptr(SeenAppointment) seen = take_booking(rows, pass, module);
        if (seen->uuid == NULL)
            pass->snapshot->unusable_rows++;
        else if (!pass->visit(g_steal_pointer(&seen), pass->context, error))
            return false;
    }
    return sql_rows_complete(rows, error);
}
