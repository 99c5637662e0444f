#include "plugin-agent/openmrs/return_dates.h"

#include "common/base/text.h"
#include "plugin-agent/openmrs/cell.h"
#include "plugin-agent/openmrs/local_time.h"

#include <inttypes.h>
#include <string.h>

#define UUID_PREFIX "return-"

bool return_date_uuid_is(const char *uuid)
{
    return g_str_has_prefix(uuid, UUID_PREFIX) && strchr(uuid + strlen(UUID_PREFIX), '-') != NULL;
}

const char *return_date_encounter_of(const char *uuid)
{
    return strchr(uuid + strlen(UUID_PREFIX), '-') + 1;
}

static void named_clear(Named *named)
{
    g_free(named->name);
    g_free(named->uuid);
}

static void return_date_free(void *data)
{
    ReturnDate *date = data;
    g_free(date->uuid);
    g_free(date->replaces_uuid);
    g_clear_pointer(&date->former_days, g_array_unref);
    named_clear(&date->type);
    named_clear(&date->form);
    named_clear(&date->location);
    g_free(date);
}

static Named take_named(SqlRows *rows)
{
    char *name = cell_take_text(rows);
    return (Named){name, cell_take_text(rows)};
}

/*
 * Most forms store a day as its midnight, whatever the server's zone. A browser's form stores the
 * clinic's midnight, or the time of typing, in the server's zone.
 */
static int64_t take_day(SqlRows *rows, const AgentConfig *config)
{
    Instant at = cell_take_time(rows, config->openmrs_zone).at;
    Instant wall = zone_to_wall(config->openmrs_zone, at);
    if (at == NEVER)
        return 0;
    return wall % DAY == 0 ? local_day_from_fact(wall) : local_day_number(config, at);
}

/* A new version of a form is a new row with the old name, and is still the same kind of care. */
static int64_t kind_of(const ReturnDate *date, int64_t type_id)
{
    g_autofree char *kind =
        g_strdup_printf("%" PRId64 " %s", type_id, date->has_general_type ? date->form.name : "");
    return digest_of_text(kind);
}

static ReturnDate *take_date(SqlRows *rows, const Layout *layout, const AgentConfig *config)
{
    ReturnDate *date = g_new0(ReturnDate, 1);
    date->patient = sql_take_int(rows);
    date->date.encounter = sql_take_int(rows);
    g_autofree char *encounter_uuid = cell_take_uuid(rows);
    date->date.written_on = take_day(rows, config);
    date->date.concept_id = sql_take_int(rows);
    date->date.due_on = take_day(rows, config);
    date->is_voided = sql_take_bool(rows);
    const char *type_id = sql_take_text(rows);
    date->type = take_named(rows);
    date->form = take_named(rows);
    date->location = take_named(rows);
    date->has_general_type =
        date->form.name != NULL && text_list_has(layout->general_type_ids->str, type_id);
    date->date.kind = kind_of(date, g_ascii_strtoll(type_id, NULL, 10));
    if (encounter_uuid != NULL)
        date->uuid =
            g_strdup_printf(UUID_PREFIX "%" PRId64 "-%s", date->date.concept_id, encounter_uuid);
    return date;
}

/* Each + 0 keeps the server on the patient's or the encounter's index. */
static GString *query_forms(const Layout *layout, const char *ignored_types, const GArray *leads)
{
    bool has_forms = layout_has(layout, "form") && layout_has(layout, "encounter.form_id");
    GString *query = g_string_new(NULL);
    g_string_printf(
        query,
        "SELECT e.patient_id, e.encounter_id, e.uuid, e.encounter_datetime,"
        " r.concept_id, r.value_datetime, r.voided, e.encounter_type, t.name, t.uuid, %s,"
        " l.name, l.uuid FROM (",
        has_forms ? "f.name, f.uuid" : "NULL, NULL");
    for (guint i = 0; i < leads->len; i++) {
        const ReturnLead *lead = &g_array_index(leads, ReturnLead, i);
        g_string_append_printf(query,
                               i == 0 ? "SELECT %d patient, %d type, %d first_id, %d first_day"
                                      : " UNION ALL SELECT %d, %d, %d, %d",
                               lead->patient, lead->encounter_type, lead->first_encounter,
                               lead->first_day);
    }
    g_string_append_printf(
        query,
        ") wanted STRAIGHT_JOIN encounter e ON e.patient_id = wanted.patient"
        " AND e.encounter_id >= wanted.first_id AND wanted.type IN (0, e.encounter_type + 0)"
        " AND TO_DAYS(e.encounter_datetime) >= wanted.first_day"
        " LEFT JOIN obs r ON r.encounter_id = e.encounter_id AND r.concept_id + 0 IN (%s)"
        " LEFT JOIN encounter_type t ON t.encounter_type_id = e.encounter_type%s"
        " LEFT JOIN location l ON l.location_id = e.location_id"
        " WHERE NOT e.voided AND e.encounter_type + 0 NOT IN (%s)"
        " ORDER BY e.patient_id, e.encounter_datetime, e.encounter_id, r.concept_id",
        layout->return_date_ids->str, has_forms ? " LEFT JOIN form f ON f.form_id = e.form_id" : "",
        ignored_types);
    return query;
}

static void note_past(ReturnDate *date, const GPtrArray *patients_dates)
{
    for (guint i = 0; i < patients_dates->len; i++) {
        const ReturnDate *other = patients_dates->pdata[i];
        if (other->date.concept_id != date->date.concept_id)
            continue;
        if (other->date.encounter == date->date.corrects)
            text_replace(&date->replaces_uuid, other->uuid);
        if (other->date.encounter != date->date.encounter || !other->is_voided)
            continue;
        if (date->former_days == NULL)
            date->former_days = g_array_new(FALSE, FALSE, sizeof(int64_t));
        g_array_append_val(date->former_days, other->date.due_on);
    }
}

/* Moves those of one patient's dates that are visits to `visits`, and drops the rest. */
static void keep_visits(GPtrArray *patients_dates, GPtrArray *visits)
{
    guint count = patients_dates->len;
    g_autofree FormDate *dates = g_new(FormDate, count);
    for (guint i = 0; i < count; i++) {
        const ReturnDate *date = patients_dates->pdata[i];
        dates[i] = date->date;
        dates[i].concept_id = date->is_voided ? 0 : dates[i].concept_id;
    }
    return_fates_decide(dates, count);
    for (guint i = 0; i < count; i++) {
        ReturnDate *date = patients_dates->pdata[i];
        if (dates[i].fate == FATE_NO_VISIT)
            continue;
        date->date = dates[i];
        note_past(date, patients_dates);
    }
    while (patients_dates->len > 0) {
        ReturnDate *date = g_ptr_array_steal_index(patients_dates, 0);
        if (date->date.fate != FATE_NO_VISIT && uuid_check("", date->uuid, NULL))
            g_ptr_array_add(visits, date);
        else
            return_date_free(date);
    }
}

GPtrArray *return_dates_read(Sql *sql, const Layout *layout, const AgentConfig *config,
                             const char *ignored_types, const GArray *leads, GError **error)
{
    g_autoptr(GString) query = query_forms(layout, ignored_types, leads);
    g_autoptr(SqlRows) rows = sql_stream(sql, query->str, NULL, error);
    g_autoptr(GPtrArray) visits = g_ptr_array_new_with_free_func(return_date_free);
    g_autoptr(GPtrArray) patients_dates = g_ptr_array_new_with_free_func(return_date_free);
    int64_t today = local_day_number(config, instant_now());
    int64_t patient = 0;
    while (rows != NULL && sql_next(rows)) {
        ReturnDate *date = take_date(rows, layout, config);
        if (date->patient != patient)
            keep_visits(patients_dates, visits);
        patient = date->patient;
        /* A form with a mistyped day that is yet to come must not replace a true one's date. */
        if (date->date.written_on <= today)
            g_ptr_array_add(patients_dates, date);
        else
            return_date_free(date);
    }
    keep_visits(patients_dates, visits);
    return rows != NULL && sql_rows_complete(rows, error) ? g_steal_pointer(&visits) : NULL;
}

bool return_date_was_on(const ReturnDate *date, int64_t day)
{
    for (guint i = 0; date->former_days != NULL && i < date->former_days->len; i++)
        if (g_array_index(date->former_days, int64_t, i) == day)
            return day != 0 && day != date->date.due_on;
    return false;
}

void return_date_describe(const ReturnDate *date, const AgentConfig *config, Facts *facts)
{
    const Named *service = date->has_general_type ? &date->form : &date->type;
    facts->kind = g_strdup(RETURN_DATE);
    facts->all_day = true;
    facts->start.at = local_day_start(config, date->date.due_on);
    facts->service = g_strdup(service->name);
    facts->service_uuid = g_strdup(service->uuid);
    facts->location = g_strdup(date->location.name);
    facts->booked_on = local_day_as_fact(date->date.written_on);
    facts->status = g_strdup(date->date.fate == FATE_KEPT_EARLY ? "Completed" : "Scheduled");
    facts->came_on = local_day_as_fact(date->date.kept_on);
    facts->replaces_uuid = g_strdup(date->replaces_uuid);
}
