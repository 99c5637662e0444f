#include "processor/store/database/records.h"

#include "common/base/text.h"
#include "processor/rules/replies/reply.h"

#define MOST_COLUMNS 64

static Value value_of(const Column *column, const void *record)
{
    const void *member = (const char *)record + column->offset;
    switch (column->type) {
    case COLUMN_NUMBER:
        return as_int(*(const int64_t *)member);
    case COLUMN_NUMBER_OR_NULL:
        return as_int_or_null(*(const int64_t *)member);
    case COLUMN_BOOL:
        return as_bool(*(const bool *)member);
    case COLUMN_ENUM:
        return as_int(*(const int *)member);
    case COLUMN_ID:
        return as_text(text_or_null(((const Id *)member)->text));
    case COLUMN_CHARS:
        return as_text(member);
    case COLUMN_NAME:
    case COLUMN_BORROWED:
    case COLUMN_OWNED:
        return as_text(*(const char *const *)member);
    case COLUMN_KIND:
        return as_text(kind_name(*(const MessageKind *)member));
    case COLUMN_STATE:
        return as_text(state_name(*(const MessageState *)member));
    case COLUMN_REASON:
        return as_text(reason_name(*(const Reason *)member));
    case COLUMN_ATTENDANCE:
        return as_text(attendance_name(*(const Attendance *)member));
    case COLUMN_REPLY_OUTCOME:
        return as_text(reply_outcome_name(*(const ReplyOutcome *)member));
    }
    g_assert_not_reached();
}

static int known_or(int found, int fallback)
{
    return found >= 0 ? found : fallback;
}

static void take_column(const Column *column, void *member, SqlRows *rows)
{
    switch (column->type) {
    case COLUMN_NUMBER:
    case COLUMN_NUMBER_OR_NULL:
        *(int64_t *)member = sql_take_int(rows);
        break;
    case COLUMN_BOOL:
        *(bool *)member = sql_take_bool(rows);
        break;
    case COLUMN_ENUM:
        *(int *)member = (int)sql_take_int(rows);
        break;
    case COLUMN_ID:
        *(Id *)member = id_from_text(sql_take_text(rows));
        break;
    case COLUMN_CHARS: {
        const char *text = sql_take_text(rows);
        g_strlcpy(member, text != NULL ? text : "", column->size);
        break;
    }
    case COLUMN_NAME:
        *(const char **)member = g_intern_string(sql_take_text(rows));
        break;
    case COLUMN_BORROWED:
        *(const char **)member = sql_take_text(rows);
        break;
    case COLUMN_OWNED:
        *(char **)member = g_strdup(sql_take_text(rows));
        break;
    case COLUMN_KIND:
        *(int *)member = known_or(kind_from_name(sql_take_text(rows)), KIND_REMINDER);
        break;
    case COLUMN_STATE:
        *(int *)member = known_or(state_from_name(sql_take_text(rows)), STATE_UNKNOWN);
        break;
    case COLUMN_REASON:
        *(Reason *)member = reason_from_name(sql_take_text(rows));
        break;
    case COLUMN_ATTENDANCE:
        *(Attendance *)member = attendance_from_name(sql_take_text(rows));
        break;
    case COLUMN_REPLY_OUTCOME:
        *(ReplyOutcome *)member = reply_outcome_from_name(sql_take_text(rows));
        break;
    }
}

void record_take(const Column *columns, void *record, SqlRows *rows)
{
    for (const Column *column = columns; column->name != NULL; column++)
        take_column(column, (char *)record + column->offset, rows);
}

bool records_equal(const Column *columns, const void *a, const void *b)
{
    for (const Column *column = columns; column->name != NULL; column++) {
        Value first = value_of(column, a);
        Value second = value_of(column, b);
        if (first.kind != second.kind ||
            (first.kind == VALUE_TEXT ? !text_equal(first.text, second.text)
                                      : first.number != second.number))
            return false;
    }
    return true;
}

GString *records_select(const Column *columns, const char *prefix, const char *rest)
{
    GString *query = g_string_new("SELECT");
    for (const Column *column = columns; column->name != NULL; column++)
        g_string_append_printf(query, "%s %s%s", column != columns ? "," : "", prefix,
                               column->name);
    g_string_append_printf(query, " %s", rest);
    return query;
}

SqlRows *records_query(Sql *sql, const Column *columns, const char *rest, const Value *values,
                       GError **error)
{
    g_autoptr(GString) query = records_select(columns, "", rest);
    return sql_query(sql, query->str, values, error);
}

bool record_read(Sql *sql, const Column *columns, void *record, const char *rest,
                 const Value *values, GError **error)
{
    g_autoptr(SqlRows) row = records_query(sql, columns, rest, values, error);
    if (row != NULL && sql_next(row))
        record_take(columns, record, row);
    return row != NULL;
}

GArray *records_read(Sql *sql, const Column *columns, size_t size, const char *rest,
                     const Value *values, GError **error)
{
    g_autoptr(SqlRows) rows = records_query(sql, columns, rest, values, error);
    if (rows == NULL)
        return NULL;
    GArray *records = g_array_new(FALSE, TRUE, (guint)size);
    for (guint i = 0; sql_next(rows); i++)
        record_take(columns, g_array_set_size(records, i + 1)->data + i * size, rows);
    return records;
}

bool records_exist(Sql *sql, const char *rest, const Value *values, bool *exist, GError **error)
{
    static const Column ANY[] = {{"count(*) > 0", .type = COLUMN_BOOL}, {0}};
    return record_read(sql, ANY, exist, rest, values, error);
}

bool record_update(Sql *sql, const char *table, Field key, const Column *columns,
                   const void *record, GError **error)
{
    g_autoptr(GString) statement = g_string_new(NULL);
    g_string_printf(statement, "UPDATE %s SET", table);
    for (const Column *column = columns; column->name != NULL; column++) {
        g_string_append_printf(statement, "%s %s", column != columns ? "," : "", column->name);
        sql_append(sql, statement, " = ?", VALUES(value_of(column, record)));
    }
    g_string_append_printf(statement, " WHERE %s", key.name);
    sql_append(sql, statement, " = ?", VALUES(key.value));
    return sql_run(sql, statement->str, NULL, error);
}

/* `names` is a list in which the first `fixed` are written once. */
static SqlBatch *begin_batch(const RecordBatch *batch, const char **names, size_t fixed)
{
    g_autofree char *all = g_strjoinv(", ", (char **)names);
    g_autofree char *changing = g_strjoinv(", ", (char **)names + fixed);
    names[fixed] = NULL;
    g_autofree char *once = g_strjoinv(", ", (char **)names);
    return batch->only_new ? sql_insert_new(batch->sql, batch->table, all, "")
                           : sql_upsert_new(batch->sql, batch->table, once, changing);
}

typedef struct {
    const char *names[MOST_COLUMNS + 1];
    Value values[MOST_COLUMNS + 1];
    size_t count;
} Row;

static void put(Row *row, const char *name, Value value)
{
    g_assert(row->count < MOST_COLUMNS);
    row->names[row->count] = name;
    row->values[row->count++] = value;
}

void record_batch_add(RecordBatch *batch, const Field *fixed, const Field *derived,
                      const void *record)
{
    Row row = {0};
    for (const Field *field = fixed; field->name != NULL; field++)
        put(&row, field->name, field->value);
    size_t fixed_count = row.count;
    for (const Field *field = derived; field != NULL && field->name != NULL; field++)
        put(&row, field->name, field->value);
    for (const Column *column = batch->columns; column->name != NULL; column++)
        put(&row, column->name, value_of(column, record));
    if (batch->rows == NULL)
        batch->rows = begin_batch(batch, row.names, fixed_count);
    sql_batch_add(batch->rows, row.values);
}

bool record_batch_finish(RecordBatch *batch, GError **error)
{
    return batch->rows == NULL || sql_batch_finish(batch->rows, error);
}

void record_batch_clear(RecordBatch *batch)
{
    g_clear_pointer(&batch->rows, sql_batch_free);
}
