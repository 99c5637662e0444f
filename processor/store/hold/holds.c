#include "processor/store/hold/holds.h"

#include "common/base/text.h"
#include "processor/store/hold/inbound_progress.h"

#define LABEL_BATCH 2000
/* The rest are looked at again within a minute. */
#define WAKE_BATCH 10000

GArray *holds_read(Store *store, GError **error)
{
    g_autoptr(SqlRows) rows =
        sql_query(store->sql,
                  "SELECT id, tenant_id, cause, since, released, changes_from, changes_until, "
                  "visits, spared FROM hold ORDER BY since",
                  NULL, error);
    if (rows == NULL)
        return NULL;
    GArray *holds = g_array_new(FALSE, FALSE, sizeof(Hold));
    while (sql_next(rows)) {
        Hold hold = {.id = id_from_text(sql_take_text(rows))};
        g_strlcpy(hold.tenant_id, sql_take_text(rows), sizeof hold.tenant_id);
        int cause = hold_cause_from_name(sql_take_text(rows));
        hold.cause = (HoldCause)cause;
        hold.since = sql_take_int(rows);
        hold.released = sql_take_bool(rows);
        hold.changes.from = sql_take_int(rows);
        hold.changes.until = sql_take_int(rows);
        hold.visits = sql_take_int(rows);
        hold.exempt_shards = (ShardSet)sql_take_int(rows);
        if (cause >= 0)
            g_array_append_val(holds, hold);
    }
    return holds;
}

/* Holds are read last, since each is committed no later than the progress that depends on it. */
bool holds_read_doubts(Store *store, Doubts *doubts, GError **error)
{
    doubts_clear(doubts);
    if (!inbound_progress_read(store, &doubts->inbound, error))
        return false;
    g_autoptr(SqlRows) row =
        sql_query(store->sql,
                  "SELECT trusted_at, latest_at, is_assumed, generation > ? AND NOT replay_wanted"
                  " FROM centre_clock, journal_position",
                  VALUES(as_int(store->first_generation)), error);
    if (row == NULL)
        return false;
    if (!sql_next(row) || doubts->inbound.count == 0)
        return fail(error, ERROR_UNAVAILABLE, "the database is only partly loaded");
    doubts->now = instant_now();
    doubts->clock.trusted_at = sql_take_int(row);
    doubts->clock.latest_at = sql_take_int(row);
    doubts->clock.is_assumed = sql_take_bool(row);
    doubts->database_is_current = sql_take_bool(row);
    doubts->holds = holds_read(store, error);
    return doubts->holds != NULL;
}

static void log_change(Store *store, const char *level, const char *event, const char *tenant_id,
                       HoldCause cause)
{
    if (sql_matched(store->sql) > 0)
        STORE_LOG(store, level, event, {"tenant", as_text(text_or_null(tenant_id))},
                  {"cause", as_text(hold_cause_name(cause))});
}

bool holds_raise(Store *store, const char *tenant_id, HoldCause cause, GError **error)
{
    if (!sql_run(
            store->sql,
            "INSERT IGNORE INTO hold (tenant_id, cause, id, since) VALUES (?, ?, LEFT(?, 8), ?)",
            VALUES(as_text(tenant_id), as_text(hold_cause_name(cause)), as_text(id_random().text),
                   as_time(instant_now())),
            error))
        return false;
    log_change(store, cause == HOLD_SITE_CATCHING_UP ? "info" : "warning", "hold.raised", tenant_id,
               cause);
    return true;
}

bool holds_lift(Store *store, const Hold *hold, GError **error)
{
    Value tenant = as_text(hold->tenant_id);
    Value cause = as_text(hold_cause_name(hold->cause));
    if (!sql_run(store->sql, "DELETE FROM hold WHERE tenant_id = ? AND cause = ?",
                 VALUES(tenant, cause), error))
        return false;
    log_change(store, "info", "hold.lifted", hold->tenant_id, hold->cause);
    /* Under any other hold, messages stay due, and the scheduler passes over them. */
    return hold->cause != HOLD_MASS_CHANGE ||
           sql_run(store->sql,
                   "UPDATE message FORCE INDEX (by_tenant) SET wake_at = LEAST(wake_at, ?) WHERE "
                   "tenant_id = ? AND state = 'scheduled' AND waiting_for = ? LIMIT ?",
                   VALUES(as_time(instant_now()), tenant, cause, as_int(WAKE_BATCH)), error);
}

bool holds_set(Store *store, const GArray *holds, const char *tenant_id, HoldCause cause,
               bool wanted, GError **error)
{
    const Hold *hold = hold_find(holds, tenant_id, cause);
    if (wanted == (hold != NULL))
        return true;
    return wanted ? holds_raise(store, tenant_id, cause, error) : holds_lift(store, hold, error);
}

bool holds_exempt_shards(Store *store, HoldCause cause, ShardSet exempt_shards, GError **error)
{
    return sql_run(
        store->sql, "UPDATE hold SET spared = ? WHERE tenant_id = ? AND cause = ?",
        VALUES(as_int(exempt_shards), as_text(HOLD_OF_CENTRE), as_text(hold_cause_name(cause))),
        error);
}

bool holds_follow_site(Store *store, const GArray *holds, const char *tenant_id, const Site *site,
                       Instant caught_up_at, GError **error)
{
    static const HoldCause CAUSES[] = {HOLD_TWO_AGENTS, HOLD_SITE_CATCHING_UP};
    for (size_t i = 0; i < G_N_ELEMENTS(CAUSES); i++)
        if (!holds_set(store, holds, tenant_id, CAUSES[i],
                       site_needs_hold(site, CAUSES[i], caught_up_at), error))
            return false;
    return true;
}

bool holds_save(Store *store, const Hold *hold, GError **error)
{
    return sql_run(store->sql,
                   "UPDATE hold SET released = ?, changes_from = ?, changes_until = ?, visits = ? "
                   "WHERE tenant_id = ? AND cause = ?",
                   VALUES(as_bool(hold->released), as_time(hold->changes.from),
                          as_time(hold->changes.until), as_int(hold->visits),
                          as_text(hold->tenant_id), as_text(hold_cause_name(hold->cause))),
                   error);
}

/*
 * With `coming_too`, also those that would go by now but for quiet hours or a notice's delay, and
 * those that are queued, which a worker will find to be held.
 */
static void append_held(Sql *sql, GString *statement, const Hold *hold, const char *tenant_id,
                        bool coming_too)
{
    Value now = as_time(instant_now());
    bool is_mass_change = hold->cause == HOLD_MASS_CHANGE;
    g_string_append_printf(statement, " WHERE m.state IN ('scheduled'%s) AND NOT m.by_hand",
                           coming_too ? ", 'queued'" : "");
    sql_append_given(sql, statement, " AND m.tenant_id = ?",
                     as_text(hold_is_of_centre(hold) ? tenant_id : hold->tenant_id));
    if (hold->exempt_shards != 0)
        sql_append(sql, statement, " AND" IN_SHARDS, VALUES(as_int(~hold->exempt_shards)));
    if (is_mass_change)
        sql_append(sql, statement,
                   " AND m.appointment_id IN (SELECT id FROM appointment WHERE tenant_id = ? AND "
                   "changed_at BETWEEN ? AND ?)",
                   VALUES(as_text(hold->tenant_id), as_int(hold->changes.from),
                          as_int(hold->changes.until)));
    else
        sql_append(sql, statement, " AND m.wake_at <= ?",
                   VALUES(coming_too ? as_time(instant_now() + DAY) : now));
    if (coming_too)
        sql_append(
            sql, statement,
            " AND (LEAST(m.ready_at, m.due_at) <= ? OR m.kind NOT IN ('reminder', 'missed'))",
            VALUES(now));
    else if (is_mass_change)
        sql_append(sql, statement, " AND m.due_at <= ?", VALUES(now));
}

static bool count_held(Store *store, const Hold *hold, const char *tenant_id, const Hidden *hidden,
                       bool coming_too, HeldMessages *held, GError **error)
{
    *held = (HeldMessages){0};
    g_autoptr(GString) query = g_string_new(NULL);
    sql_append(store->sql, query,
               "SELECT m.kind, count(*), sum(m.expires_at <= ?), min(m.due_at), max(m.due_at)"
               " FROM message m",
               VALUES(as_time(instant_now())));
    append_held(store->sql, query, hold, tenant_id, coming_too);
    hidden_filter_messages(store->sql, query, hidden);
    g_string_append(query, " GROUP BY m.kind");
    g_autoptr(SqlRows) rows = sql_query(store->sql, query->str, NULL, error);
    while (rows != NULL && sql_next(rows)) {
        int kind = kind_from_name(sql_take_text(rows));
        int64_t count = sql_take_int(rows);
        int64_t expired = sql_take_int(rows);
        Instant first_at = sql_take_int(rows);
        held->by_kind[MAX(kind, 0)] = (HeldKind){count - expired, first_at, sql_take_int(rows)};
        held->total += count;
        held->expired += expired;
    }
    return rows != NULL;
}

bool holds_count_messages(Store *store, const Hold *hold, const char *tenant_id,
                          const Hidden *hidden, HeldMessages *held, GError **error)
{
    return count_held(store, hold, tenant_id, hidden, false, held, error);
}

bool holds_count_coming(Store *store, const Hold *hold, HeldMessages *held, GError **error)
{
    return count_held(store, hold, NULL, NULL, true, held, error);
}

bool holds_label_messages(Store *store, const Hold *hold, GError **error)
{
    g_autoptr(GString) query = g_string_new("SELECT m.id FROM message m");
    append_held(store->sql, query, hold, NULL, false);
    sql_append(store->sql, query, " AND m.waiting_for IS NULL LIMIT ?",
               VALUES(as_int(LABEL_BATCH)));
    g_autoptr(GPtrArray) ids = sql_query_texts(store->sql, query->str, NULL, error);
    if (ids == NULL || ids->len == 0)
        return ids != NULL;
    return sql_run(store->sql,
                   "UPDATE message FORCE INDEX (PRIMARY) SET waiting_for = ? WHERE id IN (?) AND "
                   "state = 'scheduled'",
                   VALUES(as_text(hold_cause_name(hold->cause)), as_texts(ids)), error);
}
