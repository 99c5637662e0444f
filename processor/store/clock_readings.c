#include "processor/store/clock_readings.h"

#include "processor/store/catalogue.h"

#define MEND_BATCH 1000

/* With how far ahead each may rightly be. Those that are planned are planned again instead. */
static const struct {
    const char *table;
    const char *column;
    Duration lead;
    const char *only; /* or NULL */
} TIMES[] = {
    {"provider", "next_slot", 0, NULL},
    {"provider", "probe_at", 0, NULL},
    {"provider", "opened_at", 0, NULL},
    {"provider", "closed_at", 0, NULL},
    {"provider", "refusing_since", 0, NULL},
    {"provider", "round_began", 0, NULL},
    {"provider", "cleared_at", 0, NULL},
    {"provider", "revive_from", 0, NULL},
    {"provider", "call_due_at", HOUR, NULL},
    {"inbound_progress", "sorted_at", 0, NULL},
    {"hold", "since", 0, NULL},
    {"site", "heard_at", 0, NULL},
    {"site", "in_touch_at", 0, NULL},
    {"site", "last_event_at", 0, NULL},
    {"site", "changed_at", 0, NULL},
    {"site", "rival_at", 0, NULL},
    {"site", "two_agents_at", 0, NULL},
    {"site", "resync_at", 0, NULL},
    {"site", "visits_read_at", 0, NULL},
    {"tenant", "follow_up_since", 0, NULL},
    {"trial", "started_at", 0, NULL},
    {"trial", "stopped_at", 0, NULL},
    {"task", "publish_at", 0, NULL},
    {"alert", "received_at", 0, NULL},
    {"alert", "call_ends_at", 5 * MINUTE, NULL},
    {"alert", "timeout_at", 25 * MINUTE, NULL},
    {"alert", "escalate_at", 50 * MINUTE, NULL},
    {"alert", "escalated_at", 0, NULL},
    {"alert", "acknowledged_at", 0, NULL},
    {"reply", "follow_at", 0, "outcome = 'cancelling'"},
    {"reply", "issued_at", 0, NULL},
    {"reply", "received_at", 0, NULL},
    {"receipt", "match_at", 0, NULL},
    {"receipt", "received_at", 0, NULL},
    {"rejected", "received_at", 0, NULL},
    {"announcement", "announced_at", 0, NULL},
    {"kept_figure", "counted_at", 0, NULL},
    {"token", "used_at", 0, NULL},
    {"staff_sign_in", "used_at", 0, NULL},
    {"staff_member", "invitation_expires_at", 30 * DAY, NULL},
    {"message", "wake_at", 5 * MINUTE, "state = 'sending'"},
    {"message", "wake_at", 30 * MINUTE, "state IN ('sent', 'unknown')"},
    {"message", "not_before", 0, "state IN ('scheduled', 'queued', 'skipped')"},
    {"message", "ready_at", 0, "kind <> 'reminder'"},
    {"message", "attempted_at", 0, NULL},
    {"message", "refused_at", 0, NULL},
    {"attempt", "started_at", 0, NULL},
    {"appointment", "heard_at", 0, NULL},
};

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

bool clock_readings_mend(Store *store, guint *step, bool *more, GError **error)
{
    Instant now = instant_now();
    *more = *step < G_N_ELEMENTS(TIMES);
    if (!*more)
        return catalogue_want_replan(store, NULL, error) &&
               sql_run(store->sql, "UPDATE centre_clock SET latest_at = ?", VALUES(as_time(now)),
                       error);

    const char *column = TIMES[*step].column;
    const char *only = TIMES[*step].only;
    Value limit = as_time(now + TIMES[*step].lead);
    g_autofree char *statement =
        g_strdup_printf("UPDATE %s SET %s = ? WHERE %s > ? AND %s LIMIT ?", TIMES[*step].table,
                        column, column, only != NULL ? only : "1");
    if (!sql_run(store->sql, statement, VALUES(limit, limit, as_int(MEND_BATCH)), error))
        return false;
    *step += sql_matched(store->sql) < MEND_BATCH;
    return true;
}
