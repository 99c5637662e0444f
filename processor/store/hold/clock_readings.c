#include "processor/store/hold/clock_readings.h"

#include "processor/store/database/tables.h"
#include "processor/store/tenant/catalogue.h"

#define MEND_BATCH 1000

bool clock_readings_note(Store *store, Instant now, ClockVerdict verdict, GError **error)
{
    return sql_run(store->sql,
                   "UPDATE centre_clock SET latest_at = GREATEST(COALESCE(latest_at, 0), ?)",
                   VALUES(as_time(now)), error) &&
           (verdict == CLOCK_DOUBTED ||
            sql_run(store->sql, "UPDATE centre_clock SET trusted_at = ?, is_assumed = ?",
                    VALUES(as_time(now), as_bool(verdict == CLOCK_ASSUMED)), error));
}

bool clock_readings_count_witnesses(Store *store, Witnesses *witnesses, GError **error)
{
    g_autoptr(SqlRows) row =
        sql_query(store->sql,
                  "SELECT sum(witness = ?), sum(witness = ?),"
                  " min(GREATEST(JSON_VALUE(heartbeat, '$.intervalMs') + 0, 1)) FROM site",
                  VALUES(as_int(WITNESS_AGREES), as_int(WITNESS_DISAGREES)), error);
    if (row == NULL || !sql_next(row))
        return false;
    witnesses->agreeing = sql_take_int(row);
    witnesses->disagreeing = sql_take_int(row);
    witnesses->soonest = sql_take_int(row) * MILLISECOND;
    return true;
}

bool clock_readings_dismiss_witnesses(Store *store, GError **error)
{
    return sql_run(store->sql, "UPDATE site SET witness = ? WHERE witness <> ?",
                   VALUES(as_int(WITNESS_SILENT), as_int(WITNESS_SILENT)), error);
}

/* NULL beyond the last. */
static const RepairedTime *time_at(guint step, const Table **table)
{
    for (*table = TABLES; (*table)->name != NULL; (*table)++)
        for (const RepairedTime *time = (*table)->repaired; time != NULL && time->column != NULL;
             time++)
            if (step-- == 0)
                return time;
    return NULL;
}

bool clock_readings_mend(Store *store, guint *step, bool *more, GError **error)
{
    Instant now = instant_now();
    const Table *table = NULL;
    const RepairedTime *time = time_at(*step, &table);
    *more = time != NULL;
    if (!*more)
        return catalogue_want_replan(store, NULL, error) &&
               sql_run(store->sql, "UPDATE centre_clock SET latest_at = ?", VALUES(as_time(now)),
                       error);

    Value limit = as_time(now + time->lead);
    g_autofree char *statement =
        g_strdup_printf("UPDATE %s SET %s = ? WHERE %s > ? AND %s LIMIT ?", table->name,
                        time->column, time->column, time->only != NULL ? time->only : "1");
    if (!sql_run(store->sql, statement, VALUES(limit, limit, as_int(MEND_BATCH)), error))
        return false;
    *step += sql_matched(store->sql) < MEND_BATCH;
    return true;
}
