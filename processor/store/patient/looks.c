#include "processor/store/patient/looks.h"

#include "processor/store/access/audit.h"

/* A page asks again every few seconds, and that must not be a write each time. */
#define MOVE_LAST_LOOK                                                             \
    "ON DUPLICATE KEY UPDATE last_at = IF(VALUES(last_at) > last_at + 600000000, " \
    "VALUES(last_at), last_at)"

struct Looks {
    Store *store;
    const char *place;
    char *actor;
    GPtrArray *appointment_ids;
    SqlBatch *rows;
};

Looks *looks_new(Store *store, const char *place)
{
    Looks *looks = g_new(Looks, 1);
    *looks = (Looks){store, place, audit_actor(store), g_ptr_array_new_with_free_func(g_free),
                     sql_insert_new(store->sql, "look",
                                    "tenant_id, person_key, actor, place, first_at, last_at",
                                    MOVE_LAST_LOOK)};
    return looks;
}

void looks_free(Looks *looks)
{
    g_free(looks->actor);
    g_ptr_array_unref(looks->appointment_ids);
    sql_batch_free(looks->rows);
    g_free(looks);
}

void looks_add_visit(Looks *looks, const char *appointment_id)
{
    g_ptr_array_add(looks->appointment_ids, g_strdup(appointment_id));
}

void looks_add_person(Looks *looks, const char *tenant_id, int64_t person_key)
{
    Value now = as_time(instant_now());
    if (person_key != 0)
        sql_batch_add(looks->rows, VALUES(as_text(tenant_id), as_int(person_key),
                                          as_text(looks->actor), as_text(looks->place), now, now));
}

bool looks_save(Looks *looks, GError **error)
{
    if (looks->appointment_ids->len == 0)
        return sql_batch_finish(looks->rows, error);
    g_autoptr(SqlRows) rows =
        sql_query(looks->store->sql,
                  "SELECT DISTINCT tenant_id, COALESCE(patient_key, identifier_key)"
                  " FROM appointment FORCE INDEX (PRIMARY) WHERE id IN (?) ORDER BY 1, 2",
                  VALUES(as_texts(looks->appointment_ids)), error);
    while (rows != NULL && sql_next(rows)) {
        const char *tenant_id = sql_take_text(rows);
        looks_add_person(looks, tenant_id, sql_take_int(rows));
    }
    return rows != NULL && sql_batch_finish(looks->rows, error);
}

bool looks_list(Store *store, const char *tenant_id, const GPtrArray *person_keys, RowSink sink,
                GError **error)
{
    g_autoptr(GString) query = g_string_new(NULL);
    sql_append(store->sql, query,
               "SELECT actor, place, min(first_at), max(last_at) FROM look WHERE tenant_id = ?"
               " AND person_key IN (?) GROUP BY actor, place ORDER BY 4 DESC",
               VALUES(as_text(tenant_id), as_texts(person_keys)));
    return sql_list(store->sql, query->str,
                    FIELDS(TEXT_COLUMN("who"), TEXT_COLUMN("place"), TIME_COLUMN("firstAt"),
                           TIME_COLUMN("lastAt")),
                    sink, error);
}
