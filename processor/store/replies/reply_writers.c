#include "processor/store/replies/reply_writers.h"

#include "common/base/text.h"
#include "processor/rules/programme/privacy.h"
#include "processor/store/access/hidden.h"
#include "processor/store/database/lookup_key.h"
#include "processor/store/replies/writers.h"

static SqlBatch *rows_new(Store *store)
{
    return sql_upsert_new(store->sql, "reply_writer",
                          "reply_id, tenant_id, service_key, person_key, appointment_id",
                          "received_at");
}

static void add_rows(SqlBatch *rows, const Reply *reply, const Writer *writer)
{
    const GPtrArray *keys = writer->person_keys;
    guint count = keys != NULL ? keys->len : 0;
    for (guint i = 0; i < MAX(count, 1); i++)
        sql_batch_add(rows,
                      VALUES(as_text(reply->id.text), as_text(writer->tenant_id),
                             as_int(writer->service_key), as_text(i < count ? keys->pdata[i] : "0"),
                             as_text(text_or_null(reply->appointment_id.text)),
                             as_time(reply->received_at)));
}

static bool may_be_for(const Reply *reply, const char *tenant_id)
{
    return reply->tenant_id == NULL || text_equal(reply->tenant_id, tenant_id);
}

bool reply_writers_add(Store *store, const Reply *reply, const GPtrArray *writers, GError **error)
{
    g_autoptr(SqlBatch) rows = rows_new(store);
    bool is_stranger = reply->tenant_id != NULL;
    for (guint i = 0; writers != NULL && i < writers->len; i++) {
        const Writer *writer = writers->pdata[i];
        if (!may_be_for(reply, writer->tenant_id))
            continue;
        add_rows(rows, reply, writer);
        is_stranger = false;
    }
    if (is_stranger)
        add_rows(rows, reply, &(Writer){reply->tenant_id, .service_key = SERVICE_OF_STRANGER});
    return sql_batch_finish(rows, error);
}

/* `writers` has the Writer of each of the visits' ids, and `owners` that of each number's key. */
static bool file_earlier(Store *store, const GPtrArray *ids, const GPtrArray *keys,
                         const GPtrArray *writers, const GPtrArray *owners, GError **error)
{
    g_autoptr(SqlRows) found =
        sql_query(store->sql,
                  "SELECT id, tenant_id, appointment_id, received_at, phone_key FROM reply"
                  " FORCE INDEX (by_appointment) WHERE appointment_id IN (?) AND NOT erased"
                  " UNION ALL SELECT id, tenant_id, NULL, received_at, phone_key FROM reply"
                  " FORCE INDEX (by_phone) WHERE phone_key IN (?) AND appointment_id IS NULL",
                  VALUES(as_texts(ids), as_texts(keys)), error);
    g_autoptr(SqlBatch) rows = rows_new(store);
    while (found != NULL && sql_next(found)) {
        Reply reply = {.id = id_from_text(sql_take_text(found))};
        reply.tenant_id = sql_take_text(found);
        reply.appointment_id = id_from_text(sql_take_text(found));
        reply.received_at = sql_take_int(found);
        const char *key = sql_take_text(found);
        bool names_visit = reply.appointment_id.text[0] != '\0';
        const GPtrArray *among = names_visit ? ids : keys;
        for (guint i = 0; i < among->len; i++) {
            Writer writer = *(const Writer *)(names_visit ? writers : owners)->pdata[i];
            /* Such a reply has its patient already, who may not be the visit's any more. */
            if (names_visit)
                writer.person_keys = NULL;
            if (text_equal(among->pdata[i], names_visit ? reply.appointment_id.text : key) &&
                may_be_for(&reply, writer.tenant_id))
                add_rows(rows, &reply, &writer);
        }
    }
    return found != NULL && sql_batch_finish(rows, error);
}

bool reply_writers_follow(Store *store, const GPtrArray *appointments, GError **error)
{
    g_autoptr(GPtrArray) writers = writers_new();
    g_autoptr(GPtrArray) ids = g_ptr_array_new();
    g_autoptr(GPtrArray) keys = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) owners = g_ptr_array_new();
    for (guint i = 0; i < appointments->len; i++) {
        const Appointment *visit = appointments->pdata[i];
        if (!visit->changed || !privacy_applies(visit->tenant, visit->placement))
            continue;
        Writer *writer = writers_add(writers, store, visit);
        g_ptr_array_add(ids, writer->visit_id.text);
        g_ptr_array_extend_and_steal(keys, lookup_keys_of_contact(store, &visit->contact));
        while (owners->len < keys->len)
            g_ptr_array_add(owners, writer);
    }
    return writers->len == 0 || file_earlier(store, ids, keys, writers, owners, error);
}
