#include "processor/store/message/message_rows.h"

#include "processor/rules/sending/same_day.h"

#define AT(member) MEMBER(Message, member)

const Column MESSAGE_COLUMNS[] = {
    {"id", AT(id), COLUMN_ID},
    {"kind", AT(kind), COLUMN_KIND},
    {"start_at", AT(start), COLUMN_NUMBER_OR_NULL},
    {"wall", AT(wall), COLUMN_NUMBER_OR_NULL},
    {"says_remote", AT(says_remote), COLUMN_BOOL},
    {"offset_from_start", AT(offset), COLUMN_NUMBER},
    {"announcement_id", AT(announcement_id), COLUMN_ID},
    {"addressee", AT(addressee), COLUMN_NUMBER},
    {"went_astray", AT(went_astray), COLUMN_BOOL},
    {"state", AT(state), COLUMN_STATE},
    {"reason", AT(reason), COLUMN_REASON},
    {"waiting_for", AT(waiting_for), COLUMN_REASON},
    {"ready_at", AT(ready_at), COLUMN_NUMBER_OR_NULL},
    {"due_at", AT(due_at), COLUMN_NUMBER_OR_NULL},
    {"not_before", AT(not_before), COLUMN_NUMBER_OR_NULL},
    {"wake_at", AT(wake_at), COLUMN_NUMBER_OR_NULL},
    {"expires_at", AT(expires_at), COLUMN_NUMBER_OR_NULL},
    {"attempts", AT(attempts), COLUMN_NUMBER},
    {"attempted_at", AT(attempted_at), COLUMN_NUMBER_OR_NULL},
    {"provider", AT(provider), COLUMN_NAME},
    {"route", AT(route), COLUMN_NAME},
    {"parked_on", AT(parked_on), COLUMN_NAME},
    {"tries", AT(tries), COLUMN_NUMBER},
    {"refused_at", AT(refused_at), COLUMN_NUMBER_OR_NULL},
    {"claim", AT(claim), COLUMN_NUMBER},
    {"maybe_sent", AT(maybe_sent), COLUMN_BOOL},
    {"is_recallable", AT(is_recallable), COLUMN_BOOL},
    {"is_recalled", AT(is_recalled), COLUMN_BOOL},
    {"group_key", AT(group), COLUMN_NUMBER_OR_NULL},
    {"dead_letter", AT(dead_letter), COLUMN_ENUM},
    {"by_hand", AT(by_hand), COLUMN_BOOL},
    {"despite", AT(despite), COLUMN_REASON},
    {0},
};

GArray *message_rows_select(Sql *sql, const char *rest, const Value *values, GError **error)
{
    g_autoptr(GString) query =
        records_select(MESSAGE_COLUMNS, "m.", ", m.appointment_id FROM message m ");
    g_autoptr(SqlRows) rows = sql_query(sql, g_string_append(query, rest)->str, values, error);
    if (rows == NULL)
        return NULL;
    GArray *found = g_array_new(FALSE, FALSE, sizeof(AppointmentMessage));
    while (sql_next(rows)) {
        AppointmentMessage row = {0};
        record_take(MESSAGE_COLUMNS, &row.message, rows);
        row.appointment_id = id_from_text(sql_take_text(rows));
        g_array_append_val(found, row);
    }
    return found;
}

GArray *message_rows_of(Sql *sql, const GPtrArray *ids, const char *lock, GError **error)
{
    g_autofree char *rest =
        g_strconcat("FORCE INDEX (by_appointment) WHERE m.appointment_id IN (?) ", lock, NULL);
    return message_rows_select(sql, rest, VALUES(as_texts(ids)), error);
}
