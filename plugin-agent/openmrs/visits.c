#include "plugin-agent/openmrs/visits.h"

#include "common/protocol/heartbeat.h"
#include "plugin-agent/openmrs/local_time.h"
#include "plugin-agent/openmrs/query.h"

#include <inttypes.h>

#define KINDS_OF_EVIDENCE 3

struct Visits {
    const AgentConfig *config;
    const Layout *layout;
    const VisitSources *sources;
    Instant now;
    int64_t today;
    GHashTable *exits; /* a person's id to the number of their last exit's day */
};

/* Expressions about the appointment `a`, each a day's number. */
typedef struct {
    char *own;
    char *booked;
    char *counting; /* "BETWEEN ... AND ...": those on which a visit counts for it */
} Days;

static void days_clear(Days *days)
{
    g_free(days->own);
    g_free(days->booked);
    g_free(days->counting);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Days, days_clear)

static char *day_of(const Visits *visits, const char *column)
{
    return local_day_of(visits->config, column, visits->now);
}

/* Exits are few and a patient's obs are many, so these are read by concept, and all at once. */
static bool read_exits(Visits *visits, Sql *sql, GError **error)
{
    g_autofree char *day = day_of(visits, "obs_datetime");
    g_autofree char *query =
        g_strdup_printf("SELECT person_id + 0, MAX(%s) FROM obs"
                        " WHERE (%s) AND NOT voided AND %s <= %" PRId64 " GROUP BY 1",
                        day, visits->sources->is_exit->str, day, visits->today);
    g_autoptr(SqlRows) rows = sql_stream(sql, query, NULL, error);
    while (rows != NULL && sql_next(rows)) {
        int person = (int)sql_take_int(rows);
        int last = (int)sql_take_int(rows);
        g_hash_table_insert(visits->exits, GINT_TO_POINTER(person), GINT_TO_POINTER(last));
    }
    return rows != NULL && sql_rows_complete(rows, error);
}

Visits *visits_open(Sql *sql, const Layout *layout, const VisitSources *sources,
                    const AgentConfig *config, Instant now, GError **error)
{
    g_autoptr(Visits) visits = g_new(Visits, 1);
    *visits = (Visits){.config = config,
                       .layout = layout,
                       .sources = sources,
                       .now = now,
                       .today = local_day_number(config, now),
                       .exits = g_hash_table_new(NULL, NULL)};
    return sources->is_exit->len == 0 || read_exits(visits, sql, error) ? g_steal_pointer(&visits)
                                                                        : NULL;
}

void visits_free(Visits *visits)
{
    if (visits == NULL)
        return;
    g_hash_table_unref(visits->exits);
    g_free(visits);
}

bool visits_find_floors(const Visits *visits, Sql *sql, Instant since, VisitFloors *floors,
                        GError **error)
{
    const AgentConfig *config = visits->config;
    TimeText from = zone_format(config->openmrs_zone, since - (config->early_days + 1) * DAY);
    TimeText until = zone_format(config->openmrs_zone, visits->now + 2 * DAY);
    const Value *span = VALUES(as_text(from.text), as_text(until.text));
    /* The + 0 keeps the server on the date's index, and off a walk from the first id. */
    return sql_query_int(sql,
                         "SELECT MIN(encounter_id + 0) FROM encounter"
                         " WHERE encounter_datetime BETWEEN ? AND ?",
                         span, &floors->encounter, error) &&
           sql_query_int(sql, "SELECT MIN(visit_id) FROM visit WHERE date_started BETWEEN ? AND ?",
                         span, &floors->visit, error);
}

/* One that was booked on its day, or typed in afterwards, still has that day. */
static Days days_of_appointment(const Visits *visits, Module module)
{
    const char *created = module == MODULE_APPOINTMENTS
                              ? "patient_appointment.date_created"
                              : "appointmentscheduling_appointment.date_created";
    g_autofree char *typed =
        day_of(visits, layout_has(visits->layout, created) ? "a.date_created" : "NULL");
    int64_t early = visits->config->early_days;
    Days days = {.own = day_of(visits, query_start_column(module))};
    days.booked = g_strdup_printf("LEAST(%s, COALESCE(%s, %s - %" PRId64 "))", days.own, typed,
                                  days.own, early + 1);
    days.counting =
        g_strdup_printf("BETWEEN LEAST(%s, GREATEST(%s - %" PRId64 ", %s + 1)) AND %" PRId64,
                        days.own, days.own, early, days.booked, visits->today);
    return days;
}

static char *first_encounter(const Visits *visits, const Days *days, int64_t floor)
{
    g_autofree char *day = day_of(visits, "e.encounter_datetime");
    return g_strdup_printf("(SELECT MIN(%s) FROM encounter e WHERE e.patient_id = p.person_id"
                           " AND e.encounter_id >= %" PRId64 " AND NOT e.voided"
                           " AND e.encounter_type + 0 NOT IN (%s) AND %s %s)",
                           day, floor, visits->sources->ignored_ids->str, day, days->counting);
}

/* An empty visit is a check-in. One that holds only a lab result was opened to file that. */
static char *first_visit(const Visits *visits, const Days *days, int64_t floor)
{
    g_autofree char *day = day_of(visits, "v.date_started");
    return g_strdup_printf("(SELECT MIN(%s) FROM visit v WHERE v.patient_id = p.person_id"
                           " AND v.visit_id >= %" PRId64 " AND NOT v.voided AND %s %s"
                           " AND COALESCE((SELECT MAX(e.encounter_type NOT IN (%s))"
                           " FROM encounter e WHERE e.visit_id = v.visit_id AND NOT e.voided), 1))",
                           day, floor, day, days->counting, visits->sources->ignored_ids->str);
}

/* OpenMRS's nightly task makes CheckedIn Missed. Only the last status counts, since staff undo. */
static char *overwritten_arrival(const Visits *visits, const Days *days, Module module)
{
    if (module != MODULE_APPOINTMENTS ||
        !layout_has_columns(visits->layout, "patient_appointment_audit",
                            "patient_appointment_audit_id,appointment_id,status,date_created"))
        return g_strdup("NULL");
    g_autofree char *day = day_of(visits, "h.date_created");
    return g_strdup_printf(
        "IF(a.status = 'Missed' AND (SELECT h.status IN ('Arrived', 'CheckedIn') AND %s %s"
        " FROM patient_appointment_audit h WHERE h.appointment_id = a.patient_appointment_id"
        " AND h.status <> 'Missed' ORDER BY h.patient_appointment_audit_id + 0 DESC LIMIT 1),"
        " %s, NULL)",
        day, days->counting, days->own);
}

char *visits_columns(const Visits *visits, Module module, VisitFloors floors)
{
    g_auto(Days) days = days_of_appointment(visits, module);
    g_autofree char *encounter = first_encounter(visits, &days, floors.encounter);
    g_autofree char *visit = first_visit(visits, &days, floors.visit);
    g_autofree char *arrival = overwritten_arrival(visits, &days, module);
    const char *columns[] = {encounter, visit, arrival};
    TimeText tomorrow = zone_format(visits->config->openmrs_zone,
                                    agent_config_midnight(visits->config, visits->now, -1));
    GString *all = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(columns); i++)
        g_string_append_printf(all, ", IF(%s < '%s:00', %s, NULL)", query_start_column(module),
                               tomorrow.text, columns[i]);
    /* An exit counts for coming visits too. These two come from rows that are read anyway. */
    g_string_append_printf(all, ", p.person_id, %s",
                           g_hash_table_size(visits->exits) > 0 ? days.booked : "NULL");
    return g_string_free(all, FALSE);
}

void visits_take(const Visits *visits, SqlRows *rows, Facts *facts)
{
    int64_t first = 0;
    for (int kind = 0; kind < KINDS_OF_EVIDENCE; kind++) {
        int64_t day = sql_take_int(rows);
        if (day != 0 && (first == 0 || day < first))
            first = day;
    }
    int person = (int)sql_take_int(rows);
    int64_t booked = sql_take_int(rows);
    facts->watched = true;
    if (facts->start.at == NEVER)
        return;
    facts->came_on = local_day_as_fact(first);
    int64_t exited = GPOINTER_TO_INT(g_hash_table_lookup(visits->exits, GINT_TO_POINTER(person)));
    /* The form often gives an exit no time of day, so a booking on its day counts as earlier. */
    if (exited >= booked)
        facts->exited_on = local_day_as_fact(exited);
}

/* They are chosen by when they were typed: a recent day's late ones are not there to be counted. */
bool visits_measure_entry_delay(const Visits *visits, Sql *sql, Duration *delay, GError **error)
{
    g_autofree char *typed = local_time_of(visits->config, "date_created", visits->now);
    g_autofree char *day = day_of(visits, "encounter_datetime");
    g_autofree char *query = g_strdup_printf(
        "SELECT TO_SECONDS(%s) - (%s + 1) * 86400 FROM (SELECT encounter_type, encounter_datetime,"
        " date_created, voided FROM encounter ORDER BY encounter_id DESC LIMIT %d) newest"
        " WHERE NOT voided AND encounter_type NOT IN (%s) AND TO_DAYS(%s) >= %" PRId64
        " ORDER BY 1",
        typed, day, ENTRY_DELAY_SAMPLE, visits->sources->ignored_ids->str, typed,
        visits->today - USUAL_WATCH_DAYS);
    g_autoptr(SqlRows) rows = sql_stream(sql, query, NULL, error);
    g_autoptr(GArray) seconds = g_array_new(FALSE, FALSE, sizeof(int64_t));
    while (rows != NULL && sql_next(rows)) {
        int64_t each = sql_take_int(rows);
        g_array_append_val(seconds, each);
    }
    if (rows == NULL || !sql_rows_complete(rows, error))
        return false;
    guint rank = (seconds->len * 9 + 9) / 10;
    Duration found = rank > 0 ? g_array_index(seconds, int64_t, rank - 1) * SECOND : 0;
    *delay = CLAMP(found, 0, MOST_WATCH_DAYS * DAY);
    return true;
}
