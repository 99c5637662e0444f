#include "processor/store/due.h"

#include "processor/queues/job.h"
#include "processor/rules/message/message.h"
#include "processor/store/catalogue.h"

/* Enough to keep several workers' calls going, and few enough that a newcomer is soon served. */
#define QUEUED_PER_PROVIDER 1500
#define LEAST_SHARE 5
#define MOST_AT_ONCE 2000
#define SELECT_JOBS "SELECT id, appointment_id, tenant_id FROM message "

bool due_read_jobs(Store *store, const char *query, const Value *values, GArray *jobs,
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

/* A crash after the commit and before the publish leaves them queued, for due_take_lost(). */
static bool mark_queued(Store *store, const GArray *jobs, GError **error)
{
    for (guint i = 0; i < jobs->len; i++) {
        const SendJob *job = &g_array_index(jobs, SendJob, i);
        STORE_LOG(store, "info", "message", {"id", as_text(job->message_id.text)},
                  {"tenant", as_text(job->tenant_id)}, {"state", as_text("queued")});
    }
    g_autoptr(GPtrArray) ids = message_ids(jobs);
    return ids->len == 0 ||
           sql_run(store->sql,
                   "UPDATE message FORCE INDEX (PRIMARY) SET state = 'queued', wake_at = ?"
                   " WHERE id IN (?)",
                   VALUES(as_time(instant_now()), as_texts(ids)), error);
}

static int count_of(GHashTable *counts, const char *name)
{
    return GPOINTER_TO_INT(g_hash_table_lookup(counts, name));
}

static void count_up(GHashTable *counts, const char *name, int64_t amount)
{
    g_hash_table_insert(counts, g_strdup(name), GINT_TO_POINTER(count_of(counts, name) + amount));
}

static GHashTable *count_queued(Store *store, GError **error)
{
    g_autoptr(SqlRows) rows = sql_query(store->sql,
                                        "SELECT tenant_id, count(*) FROM message FORCE INDEX"
                                        " (by_wake) WHERE state = 'queued' GROUP BY tenant_id",
                                        NULL, error);
    if (rows == NULL)
        return NULL;
    GHashTable *counts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    while (sql_next(rows)) {
        const char *tenant_id = sql_take_text(rows);
        count_up(counts, tenant_id, sql_take_int(rows));
    }
    return counts;
}

static const char *first_provider(const Store *store, const char *tenant_id)
{
    const Tenant *tenant = catalogue_tenant(store, tenant_id, NULL);
    return tenant != NULL ? tenant->providers->pdata[0] : "";
}

static bool take_shares(Store *store, const GPtrArray *tenant_ids, Instant now, GArray *jobs,
                        GError **error)
{
    g_autoptr(GHashTable) queued = count_queued(store, error);
    if (queued == NULL)
        return false;
    g_autoptr(GHashTable) sharers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < tenant_ids->len; i++)
        count_up(sharers, first_provider(store, tenant_ids->pdata[i]), 1);
    int most = MAX(MOST_AT_ONCE / (int)tenant_ids->len, LEAST_SHARE);
    for (guint i = 0; i < tenant_ids->len; i++) {
        const char *tenant_id = tenant_ids->pdata[i];
        int share = QUEUED_PER_PROVIDER / count_of(sharers, first_provider(store, tenant_id));
        int room = MAX(share, LEAST_SHARE) - count_of(queued, tenant_id);
        if (room > 0 &&
            !due_read_jobs(store,
                           SELECT_JOBS "FORCE INDEX (by_tenant) WHERE tenant_id = ? AND state ="
                                       " 'scheduled' AND wake_at <= ? ORDER BY wake_at LIMIT ?"
                                       " FOR UPDATE SKIP LOCKED",
                           VALUES(as_text(tenant_id), as_time(now), as_int(MIN(room, most))), jobs,
                           error))
            return false;
    }
    return true;
}

bool due_take(Store *store, void *context, GError **error)
{
    GArray *jobs = context;
    Instant now = instant_now();
    g_array_set_size(jobs, 0);
    g_autoptr(GPtrArray) tenant_ids =
        sql_query_texts(store->sql,
                        "SELECT DISTINCT tenant_id FROM message FORCE INDEX (by_wake)"
                        " WHERE state = 'scheduled' AND wake_at <= ?",
                        VALUES(as_time(now)), error);
    if (tenant_ids == NULL || tenant_ids->len == 0)
        return tenant_ids != NULL;
    return take_shares(store, tenant_ids, now, jobs, error) && mark_queued(store, jobs, error);
}

bool due_take_lost(Store *store, void *context, GError **error)
{
    GArray *jobs = context;
    g_array_set_size(jobs, 0);
    return due_read_jobs(
               store,
               SELECT_JOBS "FORCE INDEX (by_wake) WHERE state = 'queued' AND wake_at <= ?"
                           " LIMIT ? FOR UPDATE SKIP LOCKED",
               VALUES(as_time(instant_now() - store->config->requeue_after), as_int(MOST_AT_ONCE)),
               jobs, error) &&
           mark_queued(store, jobs, error);
}

bool due_read_dead_letters(Store *store, void *context, GError **error)
{
    GArray *jobs = context;
    g_array_set_size(jobs, 0);
    return due_read_jobs(store, SELECT_JOBS "WHERE dead_letter = ? LIMIT ?",
                         VALUES(as_int(DEAD_LETTER_TO_PUBLISH), as_int(MOST_AT_ONCE)), jobs, error);
}

bool due_note_dead_letters_published(Store *store, void *context, GError **error)
{
    g_autoptr(GPtrArray) ids = message_ids(context);
    return sql_run(
        store->sql, "UPDATE message SET dead_letter = ? WHERE dead_letter = ? AND id IN (?)",
        VALUES(as_int(DEAD_LETTER_PUBLISHED), as_int(DEAD_LETTER_TO_PUBLISH), as_texts(ids)),
        error);
}
