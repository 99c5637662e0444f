#include "common/sql/sql_private.h"

#include "common/base/text.h"

/* Far below the server's default max_allowed_packet, even after one more large row. */
#define BATCH_BYTES ((size_t)1024 * 1024)

struct SqlBatch {
    Sql *sql;
    char *head;
    char *tail;
    GString *statement;
};

SqlBatch *sql_insert_new(Sql *sql, const char *table, const char *columns, const char *tail)
{
    SqlBatch *batch = g_new0(SqlBatch, 1);
    batch->sql = sql;
    batch->head = g_strdup_printf("INSERT INTO %s (%s) VALUES ", table, columns);
    batch->tail = g_strconcat(" ", tail, NULL);
    batch->statement = g_string_new(NULL);
    return batch;
}

SqlBatch *sql_upsert_new(Sql *sql, const char *table, const char *fixed, const char *changing)
{
    g_autofree char *columns = g_strconcat(fixed, ", ", changing, NULL);
    g_autoptr(GPtrArray) names = text_split_list(changing);
    g_autoptr(GString) tail = g_string_new("ON DUPLICATE KEY UPDATE");
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        g_string_append_printf(tail, "%s %s = VALUES(%s)", i > 0 ? "," : "", name, name);
    }
    return sql_insert_new(sql, table, columns, tail->str);
}

static void send_batch(SqlBatch *batch)
{
    Sql *sql = batch->sql;
    if (batch->statement->len > 0 && sql->batch_failure == NULL) {
        g_string_append(batch->statement, batch->tail);
        GError *failure = NULL;
        if (!sql_run(sql, batch->statement->str, NULL, &failure))
            sql->batch_failure = failure;
    }
    g_string_truncate(batch->statement, 0);
}

void sql_batch_add(SqlBatch *batch, const Value *values)
{
    g_string_append(batch->statement, batch->statement->len == 0 ? batch->head : ",");
    for (const Value *value = values; value->kind != VALUE_END; value++) {
        g_string_append_c(batch->statement, value == values ? '(' : ',');
        sql_append_value(batch->sql, batch->statement, *value);
    }
    g_string_append_c(batch->statement, ')');
    if (batch->statement->len >= BATCH_BYTES)
        send_batch(batch);
}

bool sql_batch_finish(SqlBatch *batch, GError **error)
{
    send_batch(batch);
    return batch->sql->batch_failure == NULL || fail_with(error, &batch->sql->batch_failure);
}

void sql_batch_free(SqlBatch *batch)
{
    if (batch == NULL)
        return;
    g_free(batch->head);
    g_free(batch->tail);
    g_string_free(batch->statement, TRUE);
    g_free(batch);
}
