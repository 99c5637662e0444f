#include "processor/store/search.h"

#include "processor/store/message_rows.h"
#include "processor/store/records.h"

static void append_conditions(Store *store, GString *query, const Search *search)
{
    Sql *sql = store->sql;
    sql_append_given(sql, query, " AND tenant_id = ?", as_text(search->tenant_id));
    sql_append_given(sql, query, " AND uuid = ?", as_text(search->uuid));
    sql_append_given(sql, query, " AND phone_key = ?",
                     as_int_or_null(records_phone_key(store, search->phone)));
    if (search->patient != NULL)
        sql_append(sql, query, " AND (identifier_key = ? OR patient_key = ?)",
                   VALUES(as_int(records_identifier_key(store, search->tenant_id, search->patient)),
                          as_int(records_patient_key(store, search->tenant_id, search->patient))));
}

GPtrArray *search_appointment_ids(Store *store, const Search *search, GError **error)
{
    g_autoptr(GString) query = g_string_new("SELECT id, start_at FROM appointment WHERE 1");
    append_conditions(store, query, search);
    if (search->whole_patient) {
        g_string_append(query, " UNION SELECT id, start_at FROM appointment WHERE patient_key IN"
                               " (SELECT patient_key FROM appointment WHERE 1");
        append_conditions(store, query, search);
        g_string_append(query, ")");
    }
    g_string_append(query, " ORDER BY start_at");
    return sql_query_texts(store->sql, query->str, NULL, error);
}

bool search_appointments(Store *store, const char *tenant_id, int64_t limit,
                         AppointmentVisitor *visit, void *context, GError **error)
{
    g_autoptr(GString) query = g_string_new("SELECT tenant_id, uuid, precedence, start_at, status,"
                                            " heard_at, keeping FROM appointment");
    sql_append_given(store->sql, query, " WHERE tenant_id = ?", as_text(tenant_id));
    g_string_append(query, " ORDER BY tenant_id, start_at");
    sql_append_given(store->sql, query, " LIMIT ?", as_int_or_null(limit));
    g_autoptr(SqlRows) rows = sql_stream(store->sql, query->str, NULL, error);
    while (rows != NULL && sql_next(rows)) {
        AppointmentRow row = {.tenant_id = sql_take_text(rows)};
        row.uuid = sql_take_text(rows);
        row.precedence = sql_take_int(rows);
        row.start = sql_take_int(rows);
        row.status = sql_take_text(rows);
        row.heard_at = sql_take_int(rows);
        row.erased = sql_take_int(rows) != KEEPING_ALL;
        visit(&row, context);
    }
    return rows != NULL && sql_rows_complete(rows, error);
}

bool search_messages(Store *store, const MessageFilter *filter, MessageVisitor *visit,
                     void *context, GError **error)
{
    Sql *sql = store->sql;
    g_autoptr(GString) query =
        g_string_new("SELECT a.id, a.tenant_id, a.uuid, " MESSAGE_COLUMNS
                     " FROM message m JOIN appointment a ON a.id = m.appointment_id WHERE 1");
    sql_append_given(sql, query, " AND m.tenant_id = ?", as_text(filter->tenant_id));
    sql_append_given(sql, query, " AND m.state IN (?)", as_texts(filter->states));
    sql_append_given(sql, query, " AND m.id IN (?)", as_texts(filter->ids));
    sql_append_given(sql, query, " AND m.provider = ?", as_text(filter->provider));
    sql_append_given(sql, query, " AND m.due_at >= ?", as_time(filter->since));
    sql_append_given(sql, query, " AND m.due_at < ?", as_time(filter->until));
    g_string_append(query, filter->dead_letters ? " AND m.dead_letter > 0" : "");
    g_string_append(query, " ORDER BY m.due_at, m.id");
    sql_append_given(sql, query, " LIMIT ?", as_int_or_null(filter->limit));
    g_autoptr(SqlRows) rows = sql_stream(sql, query->str, NULL, error);
    while (rows != NULL && sql_next(rows)) {
        Job job = {.appointment_id = id_from_text(sql_take_text(rows))};
        g_strlcpy(job.tenant_id, sql_take_text(rows), sizeof job.tenant_id);
        const char *uuid = sql_take_text(rows);
        Message message = message_from_row(rows);
        job.message_id = message.id;
        visit(&job, uuid, &message, context);
    }
    return rows != NULL && sql_rows_complete(rows, error);
}

static void collect_job(const Job *job, const char *uuid G_GNUC_UNUSED,
                        const Message *message G_GNUC_UNUSED, void *jobs)
{
    g_array_append_vals(jobs, job, 1);
}

GArray *search_jobs(Store *store, const MessageFilter *filter, GError **error)
{
    g_autoptr(GArray) jobs = g_array_new(FALSE, FALSE, sizeof(Job));
    return search_messages(store, filter, collect_job, jobs, error) ? g_steal_pointer(&jobs) : NULL;
}

bool search_totals(Store *store, Totals *totals, GError **error)
{
    g_autoptr(SqlRows) row = sql_query(
        store->sql,
        "SELECT (SELECT count(*) FROM message WHERE state IN ('scheduled', 'queued')),"
        " (SELECT count(*) FROM message WHERE state IN ('scheduled', 'queued') AND wake_at < ?),"
        " (SELECT count(*) FROM message WHERE state = 'sending'),"
        " (SELECT count(*) FROM message WHERE dead_letter > 0), (SELECT count(*) FROM rejected)",
        VALUES(as_time(instant_now() - MINUTE)), error);
    if (row == NULL || !sql_next(row))
        return false;
    totals->waiting = sql_take_int(row);
    totals->overdue = sql_take_int(row);
    totals->sending = sql_take_int(row);
    totals->dead_letters = sql_take_int(row);
    totals->rejected = sql_take_int(row);
    return true;
}
