#include "processor/store/access/tokens.h"

#include "processor/store/access/secret.h"
#include "processor/store/database/journal_marks.h"
#include "processor/store/database/journalled_rows.h"

#define PREFIX "cw_"
#define USE_NOTED_EVERY (10 * MINUTE)

char *tokens_add(Store *store, const char *name, const char *tenant_id, Instant expires_at,
                 GError **error)
{
    g_autofree char *token = secret_new(PREFIX);
    g_autofree char *hash = secret_hash(token);
    if (!sql_run(store->sql,
                 "INSERT IGNORE INTO token (name, tenant_id, hash, created_at, expires_at)"
                 " VALUES (?, ?, ?, ?, ?)",
                 VALUES(as_text(name), as_text(tenant_id), as_text(hash), as_time(instant_now()),
                        as_time(expires_at)),
                 error))
        return NULL;
    if (sql_matched(store->sql) == 0) {
        error_set(error, ERROR_INVALID, "%s has a token; revoke it first, or use another name",
                  name);
        return NULL;
    }
    bool noted = journal_rows(store, "token", "name = ?", as_text(name), error);
    return noted ? g_steal_pointer(&token) : NULL;
}

bool tokens_give_programmes(Store *store, const char *name, const char *programmes, GError **error)
{
    if (!sql_run(store->sql,
                 "UPDATE token SET programmes = ? WHERE name = ? AND tenant_id IS NOT NULL",
                 VALUES(as_text(programmes), as_text(name)), error))
        return false;
    if (sql_matched(store->sql) == 0)
        return fail(error, ERROR_MISSING,
                    "no staff token has that name, and an operator's sees every programme; see "
                    "`clinicwire token list`");
    return journal_rows(store, "token", "name = ?", as_text(name), error);
}

GPtrArray *tokens_without_programme(Store *store, const GPtrArray *tenant_ids,
                                    const char *programme, GError **error)
{
    if (tenant_ids->len == 0)
        return g_ptr_array_new();
    return sql_query_texts(
        store->sql,
        "SELECT CONCAT(name, ' (', tenant_id, ')') FROM token WHERE tenant_id IN (?)"
        " AND NOT FIND_IN_SET(?, COALESCE(programmes, ''))"
        " AND (expires_at IS NULL OR expires_at > ?) ORDER BY tenant_id, name",
        VALUES(as_texts(tenant_ids), as_text(programme), as_time(instant_now())), error);
}

bool tokens_remove(Store *store, const char *hash, GError **error)
{
    return sql_run(store->sql, "DELETE FROM token WHERE hash = ?", VALUES(as_text(hash)), error);
}

bool tokens_revoke(Store *store, const char *name, GError **error)
{
    g_autoptr(GPtrArray) hashes =
        sql_query_texts(store->sql, "SELECT hash FROM token WHERE name = ? FOR UPDATE",
                        VALUES(as_text(name)), error);
    if (hashes == NULL)
        return false;
    if (hashes->len == 0)
        return fail(error, ERROR_MISSING, "no token has that name; see `clinicwire token list`");
    return journal_delete_rows(store, "token", "name = ?", as_text(name), error);
}

bool tokens_list(Store *store, const char *tenant_id, RowSink sink, GError **error)
{
    g_autoptr(GString) query = g_string_new(
        "SELECT name, IF(tenant_id IS NULL, 'operator', 'staff'), tenant_id, programmes,"
        " created_at, expires_at, used_at FROM token");
    sql_append_given(store->sql, query, " WHERE tenant_id = ?", as_text(tenant_id));
    g_string_append(query, " ORDER BY name");
    return sql_list(store->sql, query->str,
                    FIELDS(TEXT_COLUMN("name"), TEXT_COLUMN("role"), TEXT_COLUMN("tenantId"),
                           TEXT_COLUMN("programmes"), TIME_COLUMN("createdAt"),
                           TIME_COLUMN("expiresAt"), TIME_COLUMN("usedAt")),
                    sink, error);
}

bool tokens_find(Store *store, const char *token, Access **access, GError **error)
{
    if (!journal_marks_check(store, error))
        return false;
    Instant now = instant_now();
    g_autofree char *hash = secret_hash(token);
    g_autoptr(SqlRows) row = sql_query(store->sql,
                                       "SELECT name, tenant_id, programmes, used_at FROM token"
                                       " WHERE hash = ? AND (expires_at IS NULL OR expires_at > ?)",
                                       VALUES(as_text(hash), as_time(now)), error);
    if (row == NULL || !sql_next(row))
        return row != NULL;
    Access *found = g_new0(Access, 1);
    *access = found;
    found->name = g_strdup(sql_take_text(row));
    found->tenants = g_strdup(sql_take_text(row));
    found->role = found->tenants != NULL ? ROLE_DESK : ROLE_OPERATOR;
    found->programmes = g_strdup(sql_take_text(row));
    return now - sql_take_int(row) < USE_NOTED_EVERY ||
           sql_run(store->sql, "UPDATE token SET used_at = ? WHERE name = ?",
                   VALUES(as_time(now), as_text(found->name)), error);
}
