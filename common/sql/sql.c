#include "common/sql/sql_private.h"

#include "common/base/text.h"

#include <errmsg.h>
#include <inttypes.h>
#include <mysqld_error.h>
#include <string.h>

#define CONNECT_TIMEOUT_SECONDS 10

struct SqlRows {
    Sql *sql;
    MYSQL_RES *result;
    MYSQL_ROW row;
    unsigned column;
};

/* The standard's classes for too many rows, bad data, constraints, checks, and a trigger's SIGNAL.
 */
static bool is_about_values(const char *state)
{
    g_autofree char *class = g_strndup(state, 2);
    return text_list_has("21,22,23,44,45", class);
}

static ErrorClass class_of(unsigned code, const char *state)
{
    switch (code) {
    case ER_LOCK_DEADLOCK:
    case ER_LOCK_WAIT_TIMEOUT:
    case ER_CHECKREAD: /* with innodb_snapshot_isolation: the row changed since it was read */
        return ERROR_CONFLICT;
    case ER_DUP_ENTRY:
        return ERROR_DUPLICATE;
    case ER_SIGNAL_EXCEPTION:
    case ER_NO_DEFAULT_FOR_FIELD:
    case ER_TOO_BIG_ROWSIZE:
    case ER_TRUNCATED_WRONG_VALUE_FOR_FIELD:
    case WARN_DATA_TRUNCATED:
        return ERROR_REFUSED;
    case ER_ACCESS_DENIED_ERROR:
    case ER_ACCESS_DENIED_NO_PASSWORD_ERROR:
    case ER_DBACCESS_DENIED_ERROR:
    case ER_TABLEACCESS_DENIED_ERROR:
    case ER_COLUMNACCESS_DENIED_ERROR:
    case ER_SPECIFIC_ACCESS_DENIED_ERROR:
    case ER_HOST_NOT_PRIVILEGED:
        return ERROR_DENIED;
    case ER_BAD_DB_ERROR:
    case ER_NO_SUCH_TABLE:
        return ERROR_MISSING;
    default:
        return is_about_values(state) ? ERROR_REFUSED : ERROR_UNAVAILABLE;
    }
}

static bool fail_sql(Sql *sql, GError **error)
{
    unsigned code = mysql_errno(sql->handle);
    /* These quote the statement's values. */
    bool quotes_data =
        code == ER_DUP_ENTRY || code == ER_PARSE_ERROR || code == ER_TRUNCATED_WRONG_VALUE ||
        code == ER_TRUNCATED_WRONG_VALUE_FOR_FIELD || code == ER_ILLEGAL_VALUE_FOR_TYPE;
    return fail(error, class_of(code, mysql_sqlstate(sql->handle)),
                "the database at %s: %s (error %u)", sql->label,
                quotes_data ? "refused a statement" : mysql_error(sql->handle), code);
}

void sql_init(void)
{
    if (mysql_library_init(0, NULL, NULL) != 0)
        g_error("the MariaDB client library failed to start");
}

static void set_options(MYSQL *handle, const SqlTarget *target)
{
    const unsigned connect_timeout = CONNECT_TIMEOUT_SECONDS;
    const unsigned off = 0;
    /* Otherwise "localhost" would ignore the port, and reach whichever server has the socket. */
    const unsigned protocol =
        target->endpoint->socket != NULL ? MYSQL_PROTOCOL_SOCKET : MYSQL_PROTOCOL_TCP;
    mysql_options(handle, MYSQL_OPT_PROTOCOL, &protocol);
    mysql_options(handle, MYSQL_OPT_CONNECT_TIMEOUT, &connect_timeout);
    mysql_options(handle, MYSQL_OPT_LOCAL_INFILE, &off);
    mysql_options(handle, MYSQL_SET_CHARSET_NAME, "utf8mb4");
    sql_choose_tls(handle, target);
}

Sql *sql_connect(const SqlTarget *target, GError **error)
{
    const Endpoint *endpoint = target->endpoint;
    g_autoptr(Sql) sql = g_new0(Sql, 1);
    sql->handle = mysql_init(NULL);
    sql->label = g_strdup(endpoint->label);
    set_options(sql->handle, target);
    if (mysql_real_connect(sql->handle, endpoint->socket != NULL ? "localhost" : endpoint->host,
                           endpoint->user, endpoint->password,
                           target->without_database ? NULL : endpoint->path,
                           (unsigned)endpoint->port, endpoint->socket, CLIENT_FOUND_ROWS) == NULL) {
        fail_sql(sql, error);
        return NULL;
    }
    if (target->tls && mysql_get_ssl_cipher(sql->handle) == NULL) {
        error_set(error, ERROR_UNAVAILABLE, "the database at %s did not use TLS", sql->label);
        return NULL;
    }
    sql->watchdog = watchdog_new((int)mysql_get_socket(sql->handle), target->patience);
    return g_steal_pointer(&sql);
}

void sql_free(Sql *sql)
{
    if (sql == NULL)
        return;
    mysql_close(sql->handle);
    watchdog_free(sql->watchdog);
    g_clear_error(&sql->batch_failure);
    g_free(sql->label);
    g_free(sql);
}

static void append_quoted(Sql *sql, GString *statement, const char *data, size_t size)
{
    g_string_append_c(statement, '\'');
    size_t start = statement->len;
    g_string_set_size(statement, start + 2 * size);
    g_string_truncate(statement, start + mysql_real_escape_string(
                                             sql->handle, statement->str + start, data, size));
    g_string_append_c(statement, '\'');
}

void sql_append_value(Sql *sql, GString *statement, Value value)
{
    char digits[sizeof "-9223372036854775808"];
    switch (value.kind) {
    case VALUE_TEXT:
        append_quoted(sql, statement, value.text, strlen(value.text));
        break;
    case VALUE_TEXTS:
        for (guint i = 0; i < value.texts->len; i++) {
            g_string_append(statement, i > 0 ? "," : "");
            append_quoted(sql, statement, value.texts->pdata[i], strlen(value.texts->pdata[i]));
        }
        if (value.texts->len == 0)
            g_string_append(statement, "NULL");
        break;
    case VALUE_BYTES:
        g_string_append(statement, "_binary");
        append_quoted(sql, statement, g_bytes_get_data(value.bytes, NULL),
                      g_bytes_get_size(value.bytes));
        break;
    case VALUE_NULL:
        g_string_append(statement, "NULL");
        break;
    case VALUE_END:
        g_error("a statement has more places than values");
    default:
        g_string_append_len(statement, digits,
                            g_snprintf(digits, sizeof digits, "%" PRId64, value.number));
    }
}

void sql_append(Sql *sql, GString *statement, const char *part, const Value *values)
{
    const char *place = NULL;
    while (values != NULL && (place = strchr(part, '?')) != NULL) {
        g_string_append_len(statement, part, place - part);
        sql_append_value(sql, statement, *values++);
        part = place + 1;
    }
    g_assert(values == NULL || values->kind == VALUE_END);
    g_string_append(statement, part);
}

void sql_append_given(Sql *sql, GString *statement, const char *part, Value value)
{
    if (value.kind != VALUE_NULL)
        sql_append(sql, statement, part, VALUES(value));
}

char *sql_identifier(const char *name)
{
    g_autoptr(GString) doubled = g_string_new(name);
    g_string_replace(doubled, "`", "``", 0);
    return g_strdup_printf("`%s`", doubled->str);
}

bool sql_run(Sql *sql, const char *statement, const Value *values, GError **error)
{
    if (sql->batch_failure != NULL)
        return fail_with(error, &sql->batch_failure);
    g_autoptr(GString) whole = g_string_new(NULL);
    sql_append(sql, whole, statement, values);
    watchdog_arm(sql->watchdog);
    int status = mysql_real_query(sql->handle, whole->str, whole->len);
    watchdog_disarm(sql->watchdog);
    sql->writes += status == 0 && mysql_field_count(sql->handle) == 0 && sql_matched(sql) > 0;
    return status == 0 || fail_sql(sql, error);
}

int64_t sql_writes(const Sql *sql)
{
    return sql->writes;
}

int64_t sql_matched(Sql *sql)
{
    return (int64_t)mysql_affected_rows(sql->handle);
}

static SqlRows *take_result(Sql *sql, MYSQL_RES *(*fetch)(MYSQL *), GError **error)
{
    watchdog_arm(sql->watchdog);
    MYSQL_RES *result = fetch(sql->handle);
    watchdog_disarm(sql->watchdog);
    if (result == NULL) {
        fail_sql(sql, error);
        return NULL;
    }
    SqlRows *rows = g_new0(SqlRows, 1);
    rows->sql = sql;
    rows->result = result;
    return rows;
}

SqlRows *sql_query(Sql *sql, const char *statement, const Value *values, GError **error)
{
    if (!sql_run(sql, statement, values, error))
        return NULL;
    return take_result(sql, mysql_store_result, error);
}

SqlRows *sql_stream(Sql *sql, const char *statement, const Value *values, GError **error)
{
    if (!sql_run(sql, statement, values, error))
        return NULL;
    return take_result(sql, mysql_use_result, error);
}

bool sql_query_int(Sql *sql, const char *statement, const Value *values, int64_t *number,
                   GError **error)
{
    g_autoptr(SqlRows) rows = sql_query(sql, statement, values, error);
    if (rows == NULL)
        return false;
    *number = sql_next(rows) ? sql_take_int(rows) : 0;
    return true;
}

GPtrArray *sql_query_texts(Sql *sql, const char *statement, const Value *values, GError **error)
{
    g_autoptr(SqlRows) rows = sql_query(sql, statement, values, error);
    if (rows == NULL)
        return NULL;
    GPtrArray *texts = g_ptr_array_new_with_free_func(g_free);
    while (sql_next(rows))
        g_ptr_array_add(texts, g_strdup(sql_take_text(rows)));
    return texts;
}

static Value take_value(SqlRows *rows, ValueKind kind)
{
    if (kind == VALUE_TEXT)
        return as_text(sql_take_text(rows));
    int64_t number = sql_take_int(rows);
    return kind == VALUE_TIME ? as_time(number) : (Value){.kind = kind, .number = number};
}

bool sql_list(Sql *sql, const char *statement, const Field *columns, RowSink sink, GError **error)
{
    g_autoptr(SqlRows) rows = sql_stream(sql, statement, NULL, error);
    while (rows != NULL && sql_next(rows)) {
        g_autoptr(GArray) row = g_array_new(TRUE, FALSE, sizeof(Field));
        for (const Field *column = columns; column->name != NULL; column++) {
            Field field = {column->name, take_value(rows, column->value.kind)};
            g_array_append_val(row, field);
        }
        sink.add(sink.context, &g_array_index(row, Field, 0));
    }
    return rows != NULL && sql_rows_complete(rows, error);
}

bool sql_next(SqlRows *rows)
{
    watchdog_arm(rows->sql->watchdog);
    rows->row = mysql_fetch_row(rows->result);
    watchdog_disarm(rows->sql->watchdog);
    rows->column = 0;
    return rows->row != NULL;
}

bool sql_rows_complete(SqlRows *rows, GError **error)
{
    return mysql_errno(rows->sql->handle) == 0 || fail_sql(rows->sql, error);
}

void sql_rows_free(SqlRows *rows)
{
    if (rows == NULL)
        return;
    /* Freeing a stream reads the rest of it. */
    watchdog_arm(rows->sql->watchdog);
    mysql_free_result(rows->result);
    watchdog_disarm(rows->sql->watchdog);
    g_free(rows);
}

const char *sql_take_text(SqlRows *rows)
{
    g_assert(rows->column < mysql_num_fields(rows->result));
    return rows->row[rows->column++];
}

int64_t sql_take_int(SqlRows *rows)
{
    const char *digits = sql_take_text(rows);
    return digits != NULL ? g_ascii_strtoll(digits, NULL, 10) : 0;
}

bool sql_take_bool(SqlRows *rows)
{
    return sql_take_int(rows) != 0;
}

GBytes *sql_take_bytes(SqlRows *rows)
{
    const char *data = sql_take_text(rows);
    if (data == NULL)
        return NULL;
    return g_bytes_new(data, mysql_fetch_lengths(rows->result)[rows->column - 1]);
}
