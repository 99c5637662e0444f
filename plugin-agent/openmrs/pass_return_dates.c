#include "plugin-agent/openmrs/pass.h"

#include "common/base/text.h"
#include "plugin-agent/openmrs/local_time.h"
#include "plugin-agent/openmrs/patient_columns.h"
#include "plugin-agent/openmrs/query.h"

#include <inttypes.h>

#define LEADS_AT_ONCE 250

static const char *excluded_by(const Snapshot *snapshot, const ReturnDate *date)
{
    const GPtrArray *all = snapshot->exclusions;
    if (exclusions_cover(all, EXCLUDE_SERVICES, date->type.name, date->type.uuid) ||
        exclusions_cover(all, EXCLUDE_SERVICES, date->form.name, date->form.uuid))
        return EXCLUDE_SERVICES;
    return exclusions_cover(all, EXCLUDE_LOCATIONS, date->location.name, date->location.uuid)
               ? EXCLUDE_LOCATIONS
               : NULL;
}

static bool is_chosen(const Pass *pass, const ReturnDate *date)
{
    if (pass->uuids != NULL)
        return g_ptr_array_find_with_equal_func((GPtrArray *)pass->uuids, date->uuid, g_str_equal,
                                                NULL);
    Instant start = local_day_start(pass->snapshot->config, date->date.due_on);
    return start >= pass->since && (pass->until == NEVER || start < pass->until);
}

static GString *query_patients(const Pass *pass, const GPtrArray *dates)
{
    const Snapshot *snapshot = pass->snapshot;
    GString *query = g_string_new("SELECT a.place");
    patient_columns_append(query, snapshot->layout, snapshot->config);
    const VisitSubject subject = {.own = "a.due_on", .typed = "a.written_on"};
    g_autofree char *more =
        snapshot->visits != NULL ? visits_columns(snapshot->visits, subject, pass->floors) : NULL;
    g_string_append_printf(query, "%s FROM (", more != NULL ? more : "");
    for (guint i = 0; i < dates->len; i++) {
        const ReturnDate *date = dates->pdata[i];
        g_string_append_printf(
            query,
            "%sSELECT %u place, %" PRId64 " patient_id, %" PRId64 " due_on, %" PRId64 " written_on",
            i > 0 ? " UNION ALL " : "", i, date->patient, date->date.due_on, date->date.written_on);
    }
    g_string_append(query, ") a");
    patient_columns_append_joins(query, snapshot->layout, snapshot->config);
    return query;
}

static bool visit_dates(const Pass *pass, const GPtrArray *dates, GError **error)
{
    const Snapshot *snapshot = pass->snapshot;
    g_autoptr(GString) query = query_patients(pass, dates);
    g_autoptr(SqlRows) rows = sql_query(snapshot->sql, query->str, NULL, error);
    while (rows != NULL && sql_next(rows)) {
        const ReturnDate *date = dates->pdata[sql_take_int(rows)];
        SeenAppointment *seen = g_new0(SeenAppointment, 1);
        seen->uuid = g_strdup(date->uuid);
        return_date_describe(date, snapshot->config, &seen->facts);
        patient_columns_take(rows, snapshot->layout, snapshot->config, &seen->facts);
        if (snapshot->visits != NULL)
            visits_take(snapshot->visits, rows, &seen->facts);
        seen_appointment_exclude(seen, excluded_by(snapshot, date));
        if (!pass->visit(seen, pass->context, error))
            return false;
    }
    return rows != NULL;
}

/* Each uuid that it meets is added to `met`, if that is not NULL. */
static bool follow_leads(const Pass *pass, const GArray *leads, GHashTable *met, GError **error)
{
    const Snapshot *snapshot = pass->snapshot;
    if (leads->len == 0)
        return true;
    g_autoptr(GPtrArray) dates =
        return_dates_read(snapshot->sql, snapshot->layout, snapshot->config,
                          snapshot->visit_sources->ignored_ids->str, leads, error);
    if (dates == NULL || !twins_read_bookings(pass->twins, snapshot->sql, dates, error))
        return false;
    g_autoptr(GPtrArray) chosen = g_ptr_array_new();
    for (guint i = 0; i < dates->len; i++) {
        ReturnDate *date = dates->pdata[i];
        /* An excluded date must leave no mark on a booking. */
        bool is_hidden = excluded_by(snapshot, date) == NULL && twins_hide_date(pass->twins, date);
        if (is_hidden || !is_chosen(pass, date))
            continue;
        g_ptr_array_add(chosen, date);
        if (met != NULL)
            g_hash_table_add(met, g_strdup(date->uuid));
    }
    return chosen->len == 0 || visit_dates(pass, chosen, error);
}

static bool follow_leads_of_period(const Pass *pass, GError **error)
{
    const AgentConfig *config = pass->snapshot->config;
    const GArray *all = pass->snapshot->leads->all;
    int64_t first = local_day_number(config, pass->since) - 1;
    int64_t last = pass->until != NEVER ? local_day_number(config, pass->until) : G_MAXINT;
    g_autoptr(GArray) some = g_array_new(FALSE, FALSE, sizeof(ReturnLead));
    for (guint i = 0; i < all->len; i++) {
        const ReturnLead *lead = &g_array_index(all, ReturnLead, i);
        if (lead->last_due_on >= first && lead->first_due_on <= last)
            g_array_append_vals(some, lead, 1);
        if (some->len < LEADS_AT_ONCE)
            continue;
        if (!follow_leads(pass, some, NULL, error))
            return false;
        g_array_set_size(some, 0);
    }
    return follow_leads(pass, some, NULL, error);
}

/* For a few patients it is quicker to read all their forms than to find out where those begin. */
static bool follow_patients(const Pass *pass, const GPtrArray *ids, GHashTable *met, GError **error)
{
    g_autoptr(GArray) leads = g_array_new(FALSE, FALSE, sizeof(ReturnLead));
    for (guint i = 0; i < ids->len; i++) {
        const ReturnLead lead = {.patient = (int32_t)g_ascii_strtoll(ids->pdata[i], NULL, 10)};
        g_array_append_val(leads, lead);
    }
    return follow_leads(pass, leads, met, error);
}

/* A booking's patient is wanted too, since the booking may be the twin of a return date. */
static GPtrArray *patients_of_uuids(const Pass *pass, const GPtrArray *encounters, GError **error)
{
    const Snapshot *snapshot = pass->snapshot;
    g_autoptr(GString) query = g_string_new(NULL);
    sql_append(snapshot->sql, query, "SELECT DISTINCT patient_id FROM encounter WHERE uuid IN (?)",
               VALUES(as_texts(encounters)));
    for (Module module = 0; module < MODULE_COUNT; module++) {
        if (!layout_has_module(snapshot->layout, module))
            continue;
        g_string_append_printf(query, " UNION SELECT patient_id FROM %s", query_table(module));
        sql_append(snapshot->sql, query, " WHERE uuid IN (?)", VALUES(as_texts(pass->uuids)));
    }
    return sql_query_texts(snapshot->sql, query->str, NULL, error);
}

static bool look_up(const Pass *pass, GError **error)
{
    g_autoptr(GPtrArray) encounters = g_ptr_array_new();
    for (guint i = 0; i < pass->uuids->len; i++) {
        const char *uuid = pass->uuids->pdata[i];
        g_ptr_array_add(encounters,
                        (char *)(return_date_uuid_is(uuid) ? return_date_encounter_of(uuid) : ""));
    }
    g_autoptr(GHashTable) met = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) patients = patients_of_uuids(pass, encounters, error);
    if (patients == NULL || !follow_patients(pass, patients, met, error))
        return false;
    g_autoptr(GPtrArray) there =
        sql_query_texts(pass->snapshot->sql, "SELECT uuid FROM encounter WHERE uuid IN (?)",
                        VALUES(as_texts(encounters)), error);
    for (guint i = 0; there != NULL && i < encounters->len; i++) {
        const char *uuid = pass->uuids->pdata[i];
        if (return_date_uuid_is(uuid) && !g_hash_table_contains(met, uuid) &&
            g_ptr_array_find_with_equal_func(there, encounters->pdata[i], g_str_equal, NULL) &&
            !pass->visit(seen_appointment_new_voided(uuid), pass->context, error))
            return false;
    }
    return there != NULL;
}

bool pass_read_return_dates(const Pass *pass, GError **error)
{
    if (pass->uuids != NULL)
        return look_up(pass, error);
    return pass->patients != NULL ? follow_patients(pass, pass->patients, NULL, error)
                                  : follow_leads_of_period(pass, error);
}
