#include "plugin-agent/openmrs/wards.h"

#include "plugin-agent/openmrs/local_time.h"

#include <inttypes.h>

static bool has_ward_visits(const Layout *layout)
{
    return layout->ward_visit_type_ids->len > 0 && layout_has(layout, "visit.visit_type_id");
}

static bool records_stays(const Layout *layout)
{
    return layout_has(layout, "visit.date_stopped") &&
           (has_ward_visits(layout) || layout->admission_type_ids->len > 0);
}

bool wards_find_floor(const Layout *layout, const AgentConfig *config, Sql *sql, Instant since,
                      int64_t *floor, GError **error)
{
    TimeText from = zone_format(config->openmrs_zone, since - (LONGEST_STAY_DAYS + 1) * DAY);
    return !records_stays(layout) ||
           sql_query_int(sql, "SELECT MIN(visit_id) FROM visit WHERE date_started >= ?",
                         VALUES(as_text(from.text)), floor, error);
}

/* The time of the last encounter of those types in the visit `v`. */
static char *last_encounter(const GString *type_ids)
{
    return g_strdup_printf("(SELECT MAX(e.encounter_datetime) FROM encounter e"
                           " WHERE e.visit_id = v.visit_id AND NOT e.voided"
                           " AND e.encounter_type + 0 IN (%s))",
                           type_ids->len > 0 ? type_ids->str : "0");
}

char *wards_hold_patient(const Layout *layout, const AgentConfig *config, const char *day,
                         int64_t floor, Instant now)
{
    if (!records_stays(layout))
        return g_strdup("NULL");
    g_autofree char *admitted = last_encounter(layout->admission_type_ids);
    g_autofree char *discharged = last_encounter(layout->discharge_type_ids);
    g_autofree char *end = g_strdup_printf("COALESCE(%s, v.date_stopped)", discharged);
    g_autofree char *first_day = local_day_of(config, "v.date_started", now);
    g_autofree char *last_day = local_day_of(config, end, now);
    g_autofree char *is_ward_visit =
        has_ward_visits(layout)
            ? g_strdup_printf("v.visit_type_id + 0 IN (%s)", layout->ward_visit_type_ids->str)
            : g_strdup("0");
    int64_t today = local_day_number(config, now);
    return g_strdup_printf(
        "EXISTS (SELECT 1 FROM visit v WHERE v.patient_id = p.person_id AND v.visit_id >= %" PRId64
        " AND NOT v.voided AND %s BETWEEN %s - %d AND %" PRId64 " AND (%s OR %s IS NOT NULL)"
        " AND (%s <= %s AND COALESCE(%s >= %s, 1) OR %s >= %" PRId64 " AND %s IS NULL))",
        floor, first_day, day, LONGEST_STAY_DAYS, today, is_ward_visit, admitted, first_day, day,
        last_day, day, first_day, today - LONGEST_STAY_DAYS, end);
}
