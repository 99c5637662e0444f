#include "processor/store/attendance/evidence.h"

#include "common/base/text.h"
#include "processor/rules/attendance/attendance.h"
#include "processor/store/database/lookup_key.h"
#include "processor/store/site/sites.h"
#include "processor/store/tenant/catalogue.h"

#include <inttypes.h>

/* The next heartbeat wakes the rest. */
#define WOKEN_AT_ONCE 5000
#define ON_DAY \
    " FORCE INDEX (by_attendance) WHERE tenant_id = ? AND start_at >= ? AND start_at < ? AND "

static char *day_key(const Appointment *appointment)
{
    return g_strdup_printf("%s %" PRId64, appointment->tenant->id, attendance_day(appointment));
}

static void append_for_day(Store *store, GString *query, const char *part,
                           const Appointment *appointment)
{
    const Tenant *tenant = appointment->tenant;
    sql_append(store->sql, query, part,
               VALUES(as_text(tenant->id),
                      as_int(zone_from_wall(tenant->zone, attendance_day(appointment))),
                      as_int(attendance_day_end(appointment))));
}

/* `days` remembers the answers. */
static bool read_turnout(Store *store, Appointment *appointment, GHashTable *days, GError **error)
{
    g_autofree char *key = day_key(appointment);
    if (!g_hash_table_contains(days, key)) {
        g_autoptr(GString) query =
            g_string_new("SELECT count(*), sum(attendance = 'came') FROM appointment");
        append_for_day(
            store, query,
            ON_DAY
            "attendance IN ('pending', 'came', 'came_late', 'rebooked', 'missed', 'unknown')",
            appointment);
        g_autoptr(SqlRows) row = sql_query(store->sql, query->str, NULL, error);
        if (row == NULL || !sql_next(row))
            return false;
        int64_t due = sql_take_int(row);
        g_hash_table_insert(days, g_strdup(key),
                            GINT_TO_POINTER(evidence_day_is_thin(due, sql_take_int(row))));
    }
    appointment->evidence.day_is_thin = g_hash_table_lookup(days, key) != NULL;
    return true;
}

bool evidence_of_sites(Store *store, const GPtrArray *appointments, Instant now, GError **error)
{
    g_autoptr(GHashTable) tenants = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < appointments->len; i++)
        if (attendance_needs_evidence(appointments->pdata[i], now))
            g_hash_table_add(tenants, ((const Appointment *)appointments->pdata[i])->tenant->id);
    g_autoptr(GPtrArray) ids = text_sorted_keys(tenants);
    if (ids->len == 0)
        return true;
    g_autoptr(GHashTable) sites = sites_read(store, ids, error);
    g_autoptr(GHashTable) days = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; sites != NULL && i < appointments->len; i++) {
        Appointment *appointment = appointments->pdata[i];
        const Site *site = sites_find(sites, appointment->tenant->id);
        if (attendance_needs_evidence(appointment, now) &&
            attendance_weigh_site(appointment, site, store->restored_at, now) &&
            !read_turnout(store, appointment, days, error))
            return false;
    }
    return sites != NULL;
}

/* By their keys, so that it locks no row that it has only looked at. */
static bool wake(Store *store, const char *query, const Value *values, GError **error)
{
    g_autoptr(GPtrArray) ids = sql_query_texts(store->sql, query, values, error);
    return ids != NULL &&
           (ids->len == 0 || sql_run(store->sql,
                                     "UPDATE appointment FORCE INDEX (PRIMARY) SET judge_at = 1, "
                                     "awaits_read = NULL WHERE id IN (?)",
                                     VALUES(as_texts(ids)), error));
}

static bool wake_thin_day(Store *store, const Appointment *appointment, GError **error)
{
    g_autoptr(GString) query = g_string_new("SELECT id FROM appointment");
    append_for_day(store, query, ON_DAY "attendance = 'unknown' AND judge_at > 1", appointment);
    return wake(store, query->str, NULL, error);
}

bool evidence_wake_others(Store *store, const GPtrArray *appointments, GError **error)
{
    g_autoptr(GPtrArray) keys = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) ids = g_ptr_array_new();
    g_autoptr(GHashTable) days = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Instant now = instant_now();
    for (guint i = 0; i < appointments->len; i++) {
        Appointment *appointment = appointments->pdata[i];
        int64_t key =
            lookup_key_of_patient(store, appointment->tenant->id, appointment->facts.patient_uuid);
        g_ptr_array_add(ids, appointment->id.text);
        if (key != 0)
            g_ptr_array_add(keys, g_strdup_printf("%" PRId64, key));
        if (appointment->verdict.attendance == ATTENDANCE_CAME &&
            attendance_verdict_at(appointment) <= now &&
            g_hash_table_add(days, day_key(appointment)) &&
            !wake_thin_day(store, appointment, error))
            return false;
    }
    return keys->len == 0 ||
           wake(store,
                "SELECT id FROM appointment FORCE INDEX (by_patient) WHERE patient_key IN (?) AND "
                "id NOT IN (?)"
                " AND start_at <= ? AND attendance <> 'cancelled' AND NOT judge_at <=> 1",
                VALUES(as_texts(keys), as_texts(ids), as_time(now)), error);
}

bool evidence_wake_sites(Store *store, GHashTable *sites, GError **error)
{
    g_autoptr(GString) ranges = g_string_new(NULL);
    g_autoptr(GPtrArray) ids = text_sorted_keys(sites);
    for (guint i = 0; i < ids->len; i++) {
        Instant read_at = sites_find(sites, ids->pdata[i])->visits_read_at;
        if (read_at != NEVER)
            sql_append(store->sql, ranges, " OR tenant_id = ? AND awaits_read <= ?",
                       VALUES(as_text(ids->pdata[i]), as_time(read_at)));
    }
    g_autofree char *query =
        g_strdup_printf("SELECT id FROM appointment FORCE INDEX (awaiting_read) WHERE 0%s LIMIT %d",
                        ranges->str, WOKEN_AT_ONCE);
    return ranges->len == 0 || wake(store, query, NULL, error);
}

GPtrArray *evidence_lock_due(Store *store, Instant now, int64_t limit, GError **error)
{
    return sql_query_texts(
        store->sql,
        "SELECT id FROM appointment FORCE INDEX (to_judge) WHERE judge_at <= ? AND" NOT_SET_ASIDE
        "LIMIT ? FOR UPDATE SKIP LOCKED",
        VALUES(as_time(now), catalogue_set_aside_ids(store), as_int(limit)), error);
}
