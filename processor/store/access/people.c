#include "processor/store/access/people.h"

#include "processor/store/access/audit.h"
#include "processor/store/access/secret.h"
#include "processor/store/database/journal_marks.h"
#include "processor/store/database/journalled_rows.h"

/* Short beside any idle limit, and long enough that few requests write. */
#define USE_NOTED_EVERY MINUTE

#define LIVE_SIGN_INS "FROM staff_sign_in s WHERE s.member_id = p.id AND s.used_at > ?"
#define WITHOUT_ITEM(list)                                        \
    list " = NULLIF(TRIM(BOTH ',' FROM REPLACE(CONCAT(',', " list \
         ", ','), CONCAT(',', ?, ','), ',')), '')"

void person_free(Person *person)
{
    if (person == NULL)
        return;
    access_free(person->access);
    g_free(person->invited_by);
    g_free(person);
}

static Value idle_since(const Store *store)
{
    return as_int(instant_now() - store->config->idle_limit);
}

static Person *take_person(SqlRows *rows)
{
    Person *person = g_new0(Person, 1);
    Access *access = g_new0(Access, 1);
    person->access = access;
    person->id = id_from_text(sql_take_text(rows));
    access->name = g_strdup(sql_take_text(rows));
    if (!role_parse(sql_take_text(rows), &access->role, NULL))
        access->role = ROLE_DESK;
    access->tenants = g_strdup(sql_take_text(rows));
    access->groups = g_strdup(sql_take_text(rows));
    access->programmes = g_strdup(sql_take_text(rows));
    person->invited_by = g_strdup(sql_take_text(rows));
    person->invitation_expires_at = sql_take_int(rows);
    person->devices = sql_take_int(rows);
    person->used_at = sql_take_int(rows);
    return person;
}

static GPtrArray *read_where(Store *store, const char *rest, const Value *values, GError **error)
{
    g_autoptr(GString) query = g_string_new(NULL);
    sql_append(store->sql, query,
               "SELECT id, name, role, tenants, tenant_groups, programmes, invited_by,"
               " invitation_expires_at, (SELECT count(*) " LIVE_SIGN_INS "),"
               " (SELECT max(used_at) " LIVE_SIGN_INS ") FROM staff_member p ",
               VALUES(idle_since(store), as_int(0)));
    sql_append(store->sql, query, rest, values);
    g_autoptr(SqlRows) rows = sql_query(store->sql, query->str, NULL, error);
    if (rows == NULL)
        return NULL;
    GPtrArray *people = g_ptr_array_new_with_free_func((GDestroyNotify)person_free);
    while (sql_next(rows))
        g_ptr_array_add(people, take_person(rows));
    return people;
}

static bool read_one(Store *store, const char *rest, const Value *values, Person **person,
                     GError **error)
{
    g_autoptr(GPtrArray) found = read_where(store, rest, values, error);
    if (found != NULL && found->len > 0)
        *person = g_ptr_array_steal_index(found, 0);
    return found != NULL;
}

GPtrArray *people_read(Store *store, GError **error)
{
    return read_where(store, "ORDER BY name_key", NULL, error);
}

bool people_lock(Store *store, const char *name, Person **person, GError **error)
{
    g_autofree char *key = access_name_key(name);
    return read_one(store, "WHERE name_key = ? FOR UPDATE", VALUES(as_text(key)), person, error);
}

bool people_lock_invited(Store *store, const char *invitation, Person **person, GError **error)
{
    g_autofree char *hash = secret_hash(invitation);
    return journal_marks_check(store, error) &&
           read_one(store, "WHERE invitation_hash = ? AND invitation_expires_at > ? FOR UPDATE",
                    VALUES(as_text(hash), as_time(instant_now())), person, error);
}

bool people_find_signed_in(Store *store, const char *secret, bool is_active, Person **person,
                           GError **error)
{
    g_autofree char *hash = secret_hash(secret);
    Instant now = instant_now();
    if (!journal_marks_check(store, error) ||
        !read_one(store,
                  "WHERE id = (SELECT member_id FROM staff_sign_in WHERE hash = ? AND used_at > ?)",
                  VALUES(as_text(hash), idle_since(store)), person, error))
        return false;
    return *person == NULL || !is_active ||
           sql_run(store->sql,
                   "UPDATE staff_sign_in SET used_at = ? WHERE hash = ? AND used_at < ?",
                   VALUES(as_time(now), as_text(hash), as_time(now - USE_NOTED_EVERY)), error);
}

char *people_invite(Store *store, const Access *access, Instant expires_at, GError **error)
{
    g_autofree char *invitation = secret_new("");
    g_autofree char *hash = secret_hash(invitation);
    g_autofree char *key = access_name_key(access->name);
    g_autofree char *actor = audit_actor(store);
    g_autoptr(SqlBatch) row = sql_upsert_new(
        store->sql, "staff_member", "name_key, id, name, role, tenants, tenant_groups, programmes",
        "invited_by, invitation_hash, invitation_expires_at");
    sql_batch_add(row, VALUES(as_text(key), as_text(id_random().text), as_text(access->name),
                              as_text(role_name(access->role)), as_text(access->tenants),
                              as_text(access->groups), as_text(access->programmes), as_text(actor),
                              as_text(hash), as_time(expires_at)));
    bool saved = sql_batch_finish(row, error) &&
                 journal_rows(store, "staff_member", "name_key = ?", as_text(key), error);
    return saved ? g_steal_pointer(&invitation) : NULL;
}

bool people_save_access(Store *store, const Access *access, GError **error)
{
    g_autofree char *key = access_name_key(access->name);
    return sql_run(store->sql,
                   "UPDATE staff_member SET role = ?, tenants = ?, tenant_groups = ?,"
                   " programmes = ? WHERE name_key = ?",
                   VALUES(as_text(role_name(access->role)), as_text(access->tenants),
                          as_text(access->groups), as_text(access->programmes), as_text(key)),
                   error) &&
           journal_rows(store, "staff_member", "name_key = ?", as_text(key), error);
}

char *people_sign_in(Store *store, const Person *person, GError **error)
{
    g_autofree char *secret = secret_new("");
    g_autofree char *hash = secret_hash(secret);
    Value id = as_text(person->id.text);
    bool saved =
        sql_run(store->sql,
                "UPDATE staff_member SET invitation_hash = NULL, invitation_expires_at = NULL"
                " WHERE id = ?",
                VALUES(id), error) &&
        sql_run(store->sql, "DELETE FROM staff_sign_in WHERE member_id = ? AND used_at <= ?",
                VALUES(id, idle_since(store)), error) &&
        sql_run(store->sql, "INSERT INTO staff_sign_in (hash, member_id, used_at) VALUES (?, ?, ?)",
                VALUES(as_text(hash), id, as_time(instant_now())), error) &&
        journal_rows(store, "staff_member", "id = ?", id, error) &&
        journal_rows(store, "staff_sign_in", "hash = ?", as_text(hash), error);
    return saved ? g_steal_pointer(&secret) : NULL;
}

bool people_sign_out(Store *store, const char *secret, GError **error)
{
    g_autofree char *hash = secret_hash(secret);
    return journal_delete_rows(store, "staff_sign_in", "hash = ?", as_text(hash), error);
}

bool people_remove(Store *store, const char *id, GError **error)
{
    return journal_delete_rows(store, "staff_member", "id = ?", as_text(id), error) &&
           journal_delete_rows(store, "staff_sign_in", "member_id = ?", as_text(id), error);
}

bool people_replay_removal(Store *store, const char *id, GError **error)
{
    return sql_run(store->sql, "DELETE FROM staff_member WHERE id = ?", VALUES(as_text(id)), error);
}

bool people_take_tenant(Store *store, const char *tenant_id, GError **error)
{
    return sql_run(store->sql, "UPDATE staff_member SET " WITHOUT_ITEM("tenants"),
                   VALUES(as_text(tenant_id)), error);
}

static bool take_programme(Store *store, const char *table, const char *programme, GError **error)
{
    g_autofree char *find =
        g_strdup_printf("SELECT name FROM %s WHERE FIND_IN_SET(?, programmes) FOR UPDATE", table);
    g_autofree char *take = g_strdup_printf("UPDATE %s SET " WITHOUT_ITEM("programmes"), table);
    g_autoptr(GPtrArray) names =
        sql_query_texts(store->sql, find, VALUES(as_text(programme)), error);
    return names != NULL &&
           (names->len == 0 || (sql_run(store->sql, take, VALUES(as_text(programme)), error) &&
                                journal_rows(store, table, "name IN (?)", as_texts(names), error)));
}

bool people_take_programme(Store *store, const char *programme, GError **error)
{
    return take_programme(store, "staff_member", programme, error) &&
           take_programme(store, "token", programme, error);
}
