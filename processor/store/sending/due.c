#include "processor/store/sending/due.h"

#include "processor/queues/job.h"
#include "processor/rules/message/message.h"
#include "processor/store/hold/inbound_progress.h"
#include "processor/store/tenant/catalogue.h"

#define SELECT_JOBS "SELECT id, appointment_id, tenant_id FROM message "

static bool read_jobs(Store *store, const char *query, const Value *values, GArray *jobs,
                      GError **error)
{
    g_autoptr(SqlRows) rows = sql_query(store->sql, query, values, error);
    while (rows != NULL && sql_next(rows)) {
        SendJob job = {.message_id = id_from_text(sql_take_text(rows))};
        job.appointment_id = id_from_text(sql_take_text(rows));
        g_strlcpy(job.tenant_id, sql_take_text(rows), sizeof job.tenant_id);
        g_array_append_val(jobs, job);
    }
    return rows != NULL;
}

static GPtrArray *message_ids(const GArray *jobs)
{
    GPtrArray *ids = g_ptr_array_new();
    for (guint i = 0; i < jobs->len; i++)
        g_ptr_array_add(ids, g_array_index(jobs, SendJob, i).message_id.text);
    return ids;
}

GPtrArray *due_tenants(Store *store, Instant now, GError **error)
{
    return sql_query_texts(store->sql,
                           "SELECT DISTINCT tenant_id FROM message FORCE INDEX (by_wake)"
                           " WHERE state = 'scheduled' AND wake_at <= ? AND" IN_SERVICE,
                           VALUES(as_time(now), catalogue_set_aside_ids(store)), error);
}

GHashTable *due_count_queued(Store *store, GError **error)
{
    g_autoptr(SqlRows) rows = sql_query(store->sql,
                                        "SELECT tenant_id, count(*) FROM message FORCE INDEX"
                                        " (by_wake) WHERE state = 'queued' GROUP BY tenant_id",
                                        NULL, error);
    if (rows == NULL)
        return NULL;
    GHashTable *counts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    while (sql_next(rows)) {
        char *tenant_id = g_strdup(sql_take_text(rows));
        g_hash_table_insert(counts, tenant_id, GINT_TO_POINTER(sql_take_int(rows)));
    }
    return counts;
}

bool due_lock_scheduled(Store *store, const char *tenant_id, Instant now, int64_t limit,
                        GArray *jobs, GError **error)
{
    return read_jobs(store,
                     SELECT_JOBS "FORCE INDEX (by_tenant) WHERE tenant_id = ? AND state ="
                                 " 'scheduled' AND wake_at <= ? ORDER BY wake_at LIMIT ?"
                                 " FOR UPDATE SKIP LOCKED",
                     VALUES(as_text(tenant_id), as_time(now), as_int(limit)), jobs, error);
}

bool due_lock_by_hand(Store *store, Instant now, int64_t limit, GArray *jobs, GError **error)
{
    return read_jobs(store,
                     SELECT_JOBS "FORCE INDEX (by_hand) WHERE by_hand = 1 AND state = 'scheduled' "
                                 "AND wake_at <= ? AND" IN_SERVICE "LIMIT ? FOR UPDATE SKIP LOCKED",
                     VALUES(as_time(now), catalogue_set_aside_ids(store), as_int(limit)), jobs,
                     error);
}

bool due_lock_queued(Store *store, ShardSet shards, Instant before, int64_t limit, GArray *jobs,
                     GError **error)
{
    return read_jobs(
        store,
        SELECT_JOBS "FORCE INDEX (by_wake) WHERE state = 'queued' AND wake_at <= ?"
                    " AND" IN_SHARDS "AND" IN_SERVICE "LIMIT ? FOR UPDATE SKIP LOCKED",
        VALUES(as_time(before), as_int(shards), catalogue_set_aside_ids(store), as_int(limit)),
        jobs, error);
}

bool due_read_dead_letters(Store *store, int64_t limit, GArray *jobs, GError **error)
{
    return read_jobs(store, SELECT_JOBS "WHERE dead_letter = ? LIMIT ?",
                     VALUES(as_int(DEAD_LETTER_TO_PUBLISH), as_int(limit)), jobs, error);
}

bool due_mark_queued(Store *store, const GArray *jobs, GError **error)
{
    for (guint i = 0; i < jobs->len; i++) {
        const SendJob *job = &g_array_index(jobs, SendJob, i);
        STORE_LOG(store, "info", "message", {"id", as_text(job->message_id.text)},
                  {"tenant", as_text(job->tenant_id)}, {"state", as_text("queued")});
    }
    g_autoptr(GPtrArray) ids = message_ids(jobs);
    return ids->len == 0 || sql_run(store->sql,
                                    "UPDATE message FORCE INDEX (PRIMARY) SET state = 'queued', "
                                    "wake_at = ?, parked_on = NULL"
                                    " WHERE id IN (?)",
                                    VALUES(as_time(instant_now()), as_texts(ids)), error);
}

GPtrArray *due_parking_places(Store *store, GError **error)
{
    return sql_query_texts(store->sql,
                           "SELECT DISTINCT parked_on FROM message FORCE INDEX (parked)"
                           " WHERE parked_on > ''",
                           NULL, error);
}

/* So that the messages take turns at being the probe, and no bad one keeps a circuit open. */
bool due_unpark(Store *store, const char *providers, int64_t limit, GError **error)
{
    g_autoptr(GPtrArray) ids =
        sql_query_texts(store->sql,
                        "SELECT id FROM message FORCE INDEX (parked) WHERE parked_on = ?"
                        " ORDER BY attempted_at LIMIT ? FOR UPDATE SKIP LOCKED",
                        VALUES(as_text(providers), as_int(limit)), error);
    return ids != NULL && sql_run(store->sql,
                                  "UPDATE message FORCE INDEX (PRIMARY) SET parked_on = NULL,"
                                  " wake_at = LEAST(wake_at, ?) WHERE id IN (?)",
                                  VALUES(as_time(instant_now()), as_texts(ids)), error);
}

bool due_mark_dead_letters_published(Store *store, const GArray *jobs, GError **error)
{
    g_autoptr(GPtrArray) ids = message_ids(jobs);
    return sql_run(
        store->sql, "UPDATE message SET dead_letter = ? WHERE dead_letter = ? AND id IN (?)",
        VALUES(as_int(DEAD_LETTER_PUBLISHED), as_int(DEAD_LETTER_TO_PUBLISH), as_texts(ids)),
        error);
}

bool due_discard_dead_letters(Store *store, const GArray *jobs, int64_t *discarded, GError **error)
{
    g_autoptr(GPtrArray) ids = message_ids(jobs);
    Value none = as_int(DEAD_LETTER_NONE);
    if (ids->len > 0 && !sql_run(store->sql,
                                 "UPDATE message FORCE INDEX (PRIMARY) SET dead_letter = ? WHERE "
                                 "id IN (?) AND dead_letter <> ?",
                                 VALUES(none, as_texts(ids), none), error))
        return false;
    *discarded = ids->len > 0 ? sql_matched(store->sql) : 0;
    return true;
}

GPtrArray *due_appointments_by(Store *store, Instant moment, bool notices_too, GError **error)
{
    return sql_query_texts(
        store->sql,
        "SELECT DISTINCT appointment_id FROM message WHERE state IN ('scheduled',"
        " 'queued') AND (LEAST(ready_at, due_at) <= ? OR ? AND kind <> 'reminder')",
        VALUES(as_time(moment), as_bool(notices_too)), error);
}
