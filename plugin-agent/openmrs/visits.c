#include "plugin-agent/openmrs/visits.h"

#include "common/base/text.h"
#include "common/protocol/heartbeat.h"
#include "common/protocol/status_group.h"
#include "plugin-agent/openmrs/cell.h"
#include "plugin-agent/openmrs/detail_columns.h"
#include "plugin-agent/openmrs/exits.h"
#include "plugin-agent/openmrs/local_time.h"
#include "plugin-agent/openmrs/wards.h"

#include <inttypes.h>

struct Visits {
    const AgentConfig *config;
    const Layout *layout;
    const VisitSources *sources;
    Instant now;
    int64_t today;
    Exits *exits;
    GPtrArray *asked_types; /* those of the centre's that this site has, */
    GPtrArray *asked_ids;   /* and for each, its ids as "3,7" */
};

/* Expressions about the appointment `a`, each a day's number. */
typedef struct {
    const char *own;
    char *booked;
    char *counting; /* "BETWEEN ... AND ...": those on which a visit counts for it */
} Days;

static void days_clear(Days *days)
{
    g_free(days->booked);
    g_free(days->counting);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Days, days_clear)

static char *day_of(const Visits *visits, const char *column)
{
    return local_day_of(visits->config, column, visits->now);
}

static void find_asked_types(Visits *visits, const GPtrArray *asked_types)
{
    for (guint i = 0; i < asked_types->len; i++) {
        g_autofree char *ids = layout_encounter_type_ids(visits->layout, asked_types->pdata[i]);
        if (*ids == '\0')
            continue;
        g_ptr_array_add(visits->asked_types, g_strdup(asked_types->pdata[i]));
        g_ptr_array_add(visits->asked_ids, g_steal_pointer(&ids));
    }
}

Visits *visits_open(Sql *sql, const Layout *layout, const VisitSources *sources,
                    const AgentConfig *config, const GPtrArray *asked_types, Instant now,
                    GError **error)
{
    g_autoptr(Visits) visits = g_new(Visits, 1);
    *visits = (Visits){.config = config,
                       .layout = layout,
                       .sources = sources,
                       .now = now,
                       .today = local_day_number(config, now),
                       .exits = exits_read(sql, layout, sources, config, now, error),
                       .asked_types = g_ptr_array_new_with_free_func(g_free),
                       .asked_ids = g_ptr_array_new_with_free_func(g_free)};
    find_asked_types(visits, asked_types);
    return visits->exits != NULL ? g_steal_pointer(&visits) : NULL;
}

void visits_free(Visits *visits)
{
    if (visits == NULL)
        return;
    exits_free(visits->exits);
    g_ptr_array_unref(visits->asked_types);
    g_ptr_array_unref(visits->asked_ids);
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
                         span, &floors->visit, error) &&
           wards_find_floor(visits->layout, config, sql, since, &floors->stay, error);
}

/* One that was booked on its day, or typed in afterwards, still has that day. */
static Days days_of_appointment(const Visits *visits, VisitSubject subject)
{
    int64_t early = visits->config->early_days;
    Days days = {.own = subject.own};
    days.booked = g_strdup_printf("LEAST(%s, COALESCE(%s, %s - %" PRId64 "))", days.own,
                                  subject.typed, days.own, early + 1);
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
static char *overwritten_arrival(const Visits *visits, const Days *days)
{
    if (!layout_has_columns(visits->layout, "patient_appointment_audit",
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

/* A list such as "7 740050,9 740052": each asked type's id, with a day on which it counts. */
static char *asked_encounters(const Visits *visits, const Days *days, int64_t floor)
{
    if (visits->asked_ids->len == 0)
        return g_strdup("NULL");
    g_autofree char *day = day_of(visits, "e.encounter_datetime");
    g_autofree char *ids = text_join(visits->asked_ids, ",");
    return g_strdup_printf("(SELECT GROUP_CONCAT(DISTINCT CONCAT(e.encounter_type, ' ', %s)"
                           " ORDER BY e.encounter_datetime) FROM encounter e"
                           " WHERE e.patient_id = p.person_id AND e.encounter_id >= %" PRId64
                           " AND NOT e.voided AND e.encounter_type + 0 IN (%s) AND %s %s)",
                           day, floor, ids, day, days->counting);
}

static char *supporter_phone(const Visits *visits)
{
    return visits->config->send_supporters ? detail_value(&visits->layout->supporter, "p")
                                           : g_strdup("NULL");
}

char *visits_columns(const Visits *visits, VisitSubject subject, VisitFloors floors)
{
    g_auto(Days) days = days_of_appointment(visits, subject);
    char *columns[] = {
        first_encounter(visits, &days, floors.encounter),
        first_visit(visits, &days, floors.visit),
        subject.has_audit ? overwritten_arrival(visits, &days) : g_strdup("NULL"),
        asked_encounters(visits, &days, floors.encounter),
        wards_hold_patient(visits->layout, visits->config, days.own, floors.stay, visits->now),
        supporter_phone(visits),
    };
    GString *all = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(columns); i++) {
        g_string_append_printf(all, ", IF(%s <= %" PRId64 ", %s, NULL)", days.own, visits->today,
                               columns[i]);
        g_free(columns[i]);
    }
    /* An exit counts for coming visits too. These two come from rows that are read anyway. */
    g_string_append_printf(all, ", p.person_id, %s",
                           exits_are_none(visits->exits) ? "NULL" : days.booked);
    return g_string_free(all, FALSE);
}

static int64_t first_day_of(const char *type_ids, const GPtrArray *encounters)
{
    for (guint i = 0; i < encounters->len; i++) {
        g_auto(GStrv) type_and_day = g_strsplit(encounters->pdata[i], " ", 2);
        if (type_and_day[1] != NULL && text_list_has(type_ids, type_and_day[0]))
            return g_ascii_strtoll(type_and_day[1], NULL, 10);
    }
    return 0;
}

/* 0 stands for no day. */
static int64_t earlier_of(int64_t day, int64_t other)
{
    return day == 0 || other == 0 ? MAX(day, other) : MIN(day, other);
}

/* An arrival for the appointment itself counts, whatever forms were then filled in. */
static void take_came_on(const Visits *visits, SqlRows *rows, Facts *facts)
{
    int64_t encounter = sql_take_int(rows);
    int64_t visit = sql_take_int(rows);
    int64_t kept_early = facts->came_on != NEVER ? local_day_from_fact(facts->came_on) : 0;
    int64_t arrival = earlier_of(sql_take_int(rows), kept_early);
    g_autoptr(GPtrArray) encounters = text_split_list(sql_take_text(rows));
    if (facts->start.at == NEVER)
        return;
    facts->came_on = local_day_as_fact(earlier_of(earlier_of(encounter, visit), arrival));
    for (guint i = 0; facts->came_on != NEVER && i < visits->asked_ids->len; i++) {
        int64_t day = earlier_of(first_day_of(visits->asked_ids->pdata[i], encounters), arrival);
        facts_add_came_for(facts, visits->asked_types->pdata[i], local_day_as_fact(day));
    }
}

static void take_exit(const Visits *visits, SqlRows *rows, Facts *facts)
{
    int64_t person = sql_take_int(rows);
    int64_t booked_on = sql_take_int(rows);
    if (facts->start.at != NEVER)
        exits_apply(visits->exits, person, booked_on, facts);
}

/* A later visit may have been for other care, which only the centre's programmes can judge. */
bool visits_may_be_missed(const Facts *facts, const AgentConfig *config)
{
    StatusGroup group = status_group_of(facts->status);
    if (facts->start.at == NEVER || !facts->watched || group == STATUS_ARRIVED ||
        group == STATUS_COMPLETED || group == STATUS_CANCELLED ||
        facts->patient_state != PATIENT_ACTIVE || facts->exited_on != NEVER)
        return false;
    Instant start = zone_to_wall(agent_config_local_zone(config), facts->start.at);
    return facts->came_on == NEVER || (facts->came_on > start && facts_lack_a_kind_of_visit(facts));
}

void visits_take(const Visits *visits, SqlRows *rows, Facts *facts)
{
    facts->watched = true;
    take_came_on(visits, rows, facts);
    facts->on_ward = sql_take_bool(rows) && facts->start.at != NEVER;
    g_autofree char *supporter = cell_take_text(rows);
    take_exit(visits, rows, facts);
    /* A supporter's number leaves the site only for a patient whom staff may have to look for. */
    bool is_over = facts->start.at < agent_config_midnight(visits->config, visits->now, 0);
    if (is_over && visits_may_be_missed(facts, visits->config))
        facts->supporter_phone = g_steal_pointer(&supporter);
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
