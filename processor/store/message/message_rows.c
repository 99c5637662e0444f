#include "processor/store/message/message_rows.h"

#include "common/base/text.h"
#include "processor/rules/sending/same_day.h"

typedef enum {
    COLUMN_ID,
    COLUMN_KIND,
    COLUMN_STATE,
    COLUMN_REASON,
    COLUMN_DEAD_LETTER,
    COLUMN_NUMBER,
    COLUMN_NUMBER_OR_NULL, /* a time or a key, in which 0 is none */
    COLUMN_BOOL,
    COLUMN_NAME, /* interned */
} ColumnType;

typedef struct {
    const char *name;
    size_t offset;
    ColumnType type;
} Column;

#define AT(member) offsetof(Message, member)

/* Reading, writing and noticing a change all go by this list. */
static const Column COLUMNS[] = {
    {"id", AT(id), COLUMN_ID},
    {"kind", AT(kind), COLUMN_KIND},
    {"start_at", AT(start), COLUMN_NUMBER_OR_NULL},
    {"wall", AT(wall), COLUMN_NUMBER_OR_NULL},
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
    {"dead_letter", AT(dead_letter), COLUMN_DEAD_LETTER},
    {"by_hand", AT(by_hand), COLUMN_BOOL},
    {"despite", AT(despite), COLUMN_REASON},
};

static Value value_of(const Message *message, const Column *column)
{
    const void *member = (const char *)message + column->offset;
    switch (column->type) {
    case COLUMN_ID:
        return as_text(text_or_null(((const Id *)member)->text));
    case COLUMN_KIND:
        return as_text(kind_name(*(const MessageKind *)member));
    case COLUMN_STATE:
        return as_text(state_name(*(const MessageState *)member));
    case COLUMN_REASON:
        return as_text(reason_name(*(const Reason *)member));
    case COLUMN_DEAD_LETTER:
        return as_int(*(const DeadLetter *)member);
    case COLUMN_NUMBER:
        return as_int(*(const int64_t *)member);
    case COLUMN_NUMBER_OR_NULL:
        return as_int_or_null(*(const int64_t *)member);
    case COLUMN_BOOL:
        return as_bool(*(const bool *)member);
    case COLUMN_NAME:
        return as_text(*(const char *const *)member);
    }
    g_assert_not_reached();
}

static int known_or(int found, int fallback)
{
    return found >= 0 ? found : fallback;
}

static void take_column(Message *message, const Column *column, SqlRows *rows)
{
    void *member = (char *)message + column->offset;
    switch (column->type) {
    case COLUMN_ID:
        *(Id *)member = id_from_text(sql_take_text(rows));
        break;
    case COLUMN_KIND:
        *(MessageKind *)member =
            (MessageKind)known_or(kind_from_name(sql_take_text(rows)), KIND_REMINDER);
        break;
    case COLUMN_STATE:
        *(MessageState *)member =
            (MessageState)known_or(state_from_name(sql_take_text(rows)), STATE_UNKNOWN);
        break;
    case COLUMN_REASON:
        *(Reason *)member = reason_from_name(sql_take_text(rows));
        break;
    case COLUMN_DEAD_LETTER:
        *(DeadLetter *)member = (DeadLetter)sql_take_int(rows);
        break;
    case COLUMN_NUMBER:
    case COLUMN_NUMBER_OR_NULL:
        *(int64_t *)member = sql_take_int(rows);
        break;
    case COLUMN_BOOL:
        *(bool *)member = sql_take_bool(rows);
        break;
    case COLUMN_NAME:
        *(const char **)member = g_intern_string(sql_take_text(rows));
        break;
    }
}

char *message_rows_columns(const char *prefix)
{
    GString *names = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(COLUMNS); i++)
        g_string_append_printf(names, "%s%s%s", i > 0 ? ", " : "", prefix, COLUMNS[i].name);
    return g_string_free(names, FALSE);
}

Message message_from_row(SqlRows *rows)
{
    Message message = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(COLUMNS); i++)
        take_column(&message, &COLUMNS[i], rows);
    return message;
}

bool message_rows_equal(const Message *a, const Message *b)
{
    for (size_t i = 0; i < G_N_ELEMENTS(COLUMNS); i++) {
        Value first = value_of(a, &COLUMNS[i]);
        Value second = value_of(b, &COLUMNS[i]);
        if (first.kind != second.kind)
            return false;
        if (first.kind == VALUE_TEXT ? !text_equal(first.text, second.text)
                                     : first.number != second.number)
            return false;
    }
    return true;
}

SqlBatch *message_rows_new(Sql *sql)
{
    g_autofree char *columns = message_rows_columns("");
    return sql_upsert_new(sql, "message", "appointment_id, tenant_id", columns);
}

void message_rows_add(SqlBatch *batch, const Appointment *appointment, const Message *message)
{
    Value values[2 + G_N_ELEMENTS(COLUMNS) + 1] = {as_text(appointment->id.text),
                                                   as_text(appointment->tenant->id)};
    for (size_t i = 0; i < G_N_ELEMENTS(COLUMNS); i++)
        values[2 + i] = value_of(message, &COLUMNS[i]);
    sql_batch_add(batch, values);
}

GArray *message_rows_select(Sql *sql, const char *rest, const Value *values, GError **error)
{
    g_autofree char *columns = message_rows_columns("m.");
    g_autofree char *query =
        g_strconcat("SELECT m.appointment_id, ", columns, " FROM message m ", rest, NULL);
    g_autoptr(SqlRows) rows = sql_query(sql, query, values, error);
    if (rows == NULL)
        return NULL;
    GArray *found = g_array_new(FALSE, FALSE, sizeof(AppointmentMessage));
    while (sql_next(rows)) {
        AppointmentMessage row = {.appointment_id = id_from_text(sql_take_text(rows))};
        row.message = message_from_row(rows);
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
