#include "processor/store/replies/cancellations.h"

#include "processor/store/database/records.h"
#include "processor/store/tenant/catalogue.h"

static const Column JOB[] = {
    {"id", MEMBER(CancelJob, reply_id), COLUMN_ID},
    {"appointment_id", MEMBER(CancelJob, appointment_id), COLUMN_ID},
    {"tenant_id", MEMBER(CancelJob, tenant_id), COLUMN_CHARS},
    {0},
};

static const Column CANCELLATION[] = {
    {"start_at", MEMBER(Cancellation, start), COLUMN_NUMBER_OR_NULL},
    {"outcome", MEMBER(Cancellation, outcome), COLUMN_REPLY_OUTCOME},
    {"follow_at", MEMBER(Cancellation, follow_at), COLUMN_NUMBER_OR_NULL},
    {"issued_at", MEMBER(Cancellation, issued_at), COLUMN_NUMBER_OR_NULL},
    {"issues", MEMBER(Cancellation, issues), COLUMN_NUMBER},
    {0},
};

GArray *cancellations_due(Store *store, int64_t limit, GError **error)
{
    return records_read(
        store->sql, JOB, sizeof(CancelJob),
        "FROM reply WHERE follow_at <= ? AND" NOT_SET_ASIDE "ORDER BY follow_at LIMIT ?",
        VALUES(as_time(instant_now()), catalogue_set_aside_ids(store), as_int(limit)), error);
}

bool cancellations_lock(Store *store, const CancelJob *job, Cancellation *cancellation,
                        GError **error)
{
    *cancellation = (Cancellation){0};
    return record_read(store->sql, CANCELLATION, cancellation,
                       "FROM reply WHERE id = ? AND tenant_id = ? FOR UPDATE",
                       VALUES(as_text(job->reply_id.text), as_text(job->tenant_id)), error);
}

bool cancellations_save(Store *store, const CancelJob *job, const Cancellation *cancellation,
                        GError **error)
{
    return sql_run(store->sql,
                   "UPDATE reply SET follow_at = ?, issued_at = ?, issues = ? WHERE id = ?",
                   VALUES(as_time(cancellation->follow_at), as_time(cancellation->issued_at),
                          as_int(cancellation->issues), as_text(job->reply_id.text)),
                   error);
}

bool cancellations_set_outcome(Store *store, const CancelJob *job, ReplyOutcome outcome,
                               const char *detail, GError **error)
{
    Value id = as_text(job->reply_id.text);
    Value name = as_text(reply_outcome_name(outcome));
    STORE_LOG(store, "info", "reply", {"id", id}, {"tenant", as_text(job->tenant_id)},
              {"outcome", name});
    return sql_run(
        store->sql,
        "UPDATE reply SET outcome = ?, needs_staff = ? AND closed_by IS NULL AND NOT erased,"
        " detail = ? WHERE id = ?",
        VALUES(name, as_bool(reply_needs_staff(outcome)), as_text(detail), id), error);
}

bool cancellations_read_request(Store *store, const CancelJob *job, CancelRequest *request,
                                GError **error)
{
    *request = (CancelRequest){.request_id = job->reply_id};
    g_autoptr(SqlRows) row = sql_query(
        store->sql,
        "SELECT a.uuid, r.start_at FROM reply r JOIN appointment a ON a.id = r.appointment_id"
        " WHERE r.id = ? AND r.tenant_id = ? AND r.outcome = 'cancelling'"
        " AND r.follow_at IS NOT NULL",
        VALUES(as_text(job->reply_id.text), as_text(job->tenant_id)), error);
    if (row == NULL || !sql_next(row))
        return row != NULL;
    g_strlcpy(request->uuid, sql_take_text(row), sizeof request->uuid);
    request->start = sql_take_int(row);
    return true;
}

bool cancellations_wake(Store *store, const GPtrArray *appointments, GError **error)
{
    g_autoptr(GPtrArray) ids = g_ptr_array_new();
    for (guint i = 0; i < appointments->len; i++) {
        Appointment *appointment = appointments->pdata[i];
        if (appointment->cancel_start != NEVER)
            g_ptr_array_add(ids, appointment->id.text);
    }
    return ids->len == 0 || sql_run(store->sql,
                                    "UPDATE reply FORCE INDEX (by_appointment) SET follow_at = ?"
                                    " WHERE appointment_id IN (?) AND follow_at IS NOT NULL",
                                    VALUES(as_time(instant_now()), as_texts(ids)), error);
}

bool cancellations_are_under_way(Store *store, const Id *appointment_id, bool *under_way,
                                 GError **error)
{
    return records_exist(store->sql,
                         "FROM reply WHERE appointment_id = ? AND outcome = 'cancelling'",
                         VALUES(as_text(appointment_id->text)), under_way, error);
}

bool cancellations_stop_following(Store *store, const Id *appointment_id, GError **error)
{
    return sql_run(store->sql, "UPDATE reply SET follow_at = NULL WHERE appointment_id = ?",
                   VALUES(as_text(appointment_id->text)), error);
}
