#include "processor/store/appointments.h"

#include "common/base/text.h"
#include "processor/rules/appointment/eligibility.h"
#include "processor/store/catalogue.h"
#include "processor/store/predecessors.h"
#include "processor/store/message_rows.h"
#include "processor/store/opt_outs.h"

#define FIXED_COLUMNS "id, tenant_id, uuid, received_at"
#define CHANGING_COLUMNS                                                                    \
    "precedence, agent_sequence, heard_at, keeping, forgotten, cancel_start, sealed_facts," \
    " start_at, status, is_on, replaces_id, tally_term, last_needed_at, patient_key, "      \
    "identifier_key, phone_key"

static const Metric MESSAGES = {"clinicwire_messages_total",
                                "Messages that have come to each state."};

/* A record, and what the database had, so that only changes are written. */
typedef struct {
    Record *record;
    bool stored;
    Instant last_needed;
    GArray *messages;
} Held;

struct Records {
    Store *store;
    GPtrArray *all;
    GHashTable *held; /* by id */
};

int64_t records_patient_key(const Store *store, const char *tenant_id, const char *patient_uuid)
{
    return vault_key(&store->vault, "patient", tenant_id, patient_uuid);
}

int64_t records_identifier_key(const Store *store, const char *tenant_id, const char *identifier)
{
    return vault_key(&store->vault, "identifier", tenant_id, identifier);
}

int64_t records_phone_key(const Store *store, const char *e164)
{
    return vault_key(&store->vault, "phone", "", e164);
}

static void held_free(void *data)
{
    Held *held = data;
    record_free(held->record);
    g_array_unref(held->messages);
    g_free(held);
}

static Held *hold(Records *records, const Tenant *tenant, const char *uuid)
{
    Held *held = g_new0(Held, 1);
    held->record = record_new(tenant, uuid);
    held->messages = g_array_new(FALSE, FALSE, sizeof(Message));
    g_hash_table_replace(records->held, held->record->id.text, held);
    g_ptr_array_add(records->all, held->record);
    return held;
}

static GBytes *seal_facts(const Store *store, const Record *record)
{
    g_autoptr(Json) object = json_from_fields(NULL);
    Json *stated_by = json_from_fields(NULL);
    facts_to_json(&record->facts, object);
    for (int fact = 0; fact < FACT_COUNT; fact++)
        if (record->stated_by[fact] != record->precedence)
            json_put(stated_by, fact_name(fact), as_int(record->stated_by[fact]));
    json_put_child(object, "statedBy", stated_by);
    g_autoptr(GBytes) plain = text_to_bytes(json_format(object));
    return vault_seal(&store->vault, "facts", record->id.text, plain);
}

static bool open_facts(const Store *store, Record *record, GBytes *sealed, GError **error)
{
    g_autoptr(Json) object =
        vault_open_json(&store->vault, "facts", record->id.text, sealed, error);
    if (object == NULL || !facts_from_json(&record->facts, object, error))
        return false;
    record_read_contact(record);
    const Json *stated_by = json_member(object, "statedBy");
    for (int fact = 0; fact < FACT_COUNT; fact++) {
        record->stated_by[fact] = record->precedence;
        if (!json_read_count(stated_by, fact_name(fact), INT64_MAX, &record->stated_by[fact],
                             error))
            return false;
    }
    return true;
}

static void take_record(Records *records, SqlRows *rows)
{
    const Tenant *tenant = catalogue_tenant(records->store, sql_take_text(rows), NULL);
    if (tenant == NULL)
        return;
    Held *held = hold(records, tenant, sql_take_text(rows));
    Record *record = held->record;
    held->stored = true;
    held->last_needed = sql_take_int(rows);
    record->precedence = sql_take_int(rows);
    record->agent_sequence = sql_take_int(rows);
    record->heard_at = sql_take_int(rows);
    record->keeping = (Keeping)sql_take_int(rows);
    record->forgotten = sql_take_bool(rows);
    record->cancel_start = sql_take_int(rows);
    g_autoptr(GBytes) sealed = sql_take_bytes(rows);
    g_autoptr(GError) damage = NULL;
    if (open_facts(records->store, record, sealed, &damage))
        return;
    /* One bad row must not stop a batch. Out of the tally, it comes back with the next resync. */
    LOG_WARNING("appointment.unreadable", {"problem", as_text(damage->message)});
    record->agent_sequence = 0;
    record_erase(record);
}

static bool load_messages(Records *records, const char *lock, GError **error)
{
    g_autoptr(GPtrArray) ids = catalogue_names(records->held);
    if (ids->len == 0)
        return true;
    g_autoptr(SqlRows) rows = message_rows_query(records->store->sql, ids, lock, error);
    while (rows != NULL && sql_next(rows)) {
        Held *held = g_hash_table_lookup(records->held, sql_take_text(rows));
        Message message = message_from_row(rows);
        g_array_append_val(held->messages, message);
        g_ptr_array_add(held->record->messages, g_memdup2(&message, sizeof message));
    }
    return rows != NULL;
}

static Records *load(Store *store, const GPtrArray *ids, const char *lock, GError **error)
{
    g_autoptr(Records) records = g_new0(Records, 1);
    records->store = store;
    records->all = g_ptr_array_new();
    records->held = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, held_free);
    if (ids->len == 0)
        return g_steal_pointer(&records);
    g_autofree char *query = g_strconcat(
        "SELECT tenant_id, uuid, last_needed_at, precedence, agent_sequence, heard_at, keeping,"
        " forgotten, cancel_start, sealed_facts FROM appointment"
        " FORCE INDEX (PRIMARY) WHERE id IN (?) ",
        lock, NULL);
    g_autoptr(SqlRows) rows = sql_query(store->sql, query, VALUES(as_texts(ids)), error);
    while (rows != NULL && sql_next(rows))
        take_record(records, rows);
    if (rows == NULL || !load_messages(records, lock, error) || !records_relate(records, error))
        return NULL;
    return g_steal_pointer(&records);
}

Records *records_lock(Store *store, const GPtrArray *ids, GError **error)
{
    return load(store, ids, "FOR UPDATE", error);
}

Records *records_lock_one(Store *store, const Id *id, GError **error)
{
    g_autoptr(GPtrArray) ids = g_ptr_array_new();
    g_ptr_array_add(ids, (char *)id->text);
    return records_lock(store, ids, error);
}

Records *records_read(Store *store, const GPtrArray *ids, GError **error)
{
    return load(store, ids, "", error);
}

void records_free(Records *records)
{
    if (records == NULL)
        return;
    g_ptr_array_unref(records->all);
    g_hash_table_unref(records->held);
    g_free(records);
}

const GPtrArray *records_all(const Records *records)
{
    return records->all;
}

Record *records_find(const Records *records, const Id *id)
{
    const Held *held = g_hash_table_lookup(records->held, id->text);
    return held != NULL ? held->record : NULL;
}

Record *records_add(Records *records, const Tenant *tenant, const char *uuid)
{
    return hold(records, tenant, uuid)->record;
}

bool records_relate(Records *records, GError **error)
{
    for (guint i = 0; i < records->all->len; i++)
        if (!lineage_inherit(records->store, records, records->all->pdata[i], error))
            return false;
    return opt_outs_mark(records->store, records->all, error);
}

static void add_record_row(SqlBatch *batch, const Store *store, const Record *record)
{
    const Tenant *tenant = record->tenant;
    const Facts *facts = &record->facts;

    g_autoptr(GBytes) sealed = seal_facts(store, record);
    sql_batch_add(
        batch,
        VALUES(as_text(record->id.text), as_text(tenant->id), as_text(record->uuid),
               as_int(record->heard_at), as_int(record->precedence), as_int(record->agent_sequence),
               as_int(record->heard_at), as_int(record->keeping), as_bool(record->forgotten),
               as_time(record->cancel_start), as_bytes(sealed), as_time(record_start(record)),
               as_text(facts->status), as_bool(obstacle_in_appointment(record) == REASON_NONE),
               as_text(text_or_null(lineage_replaced_id(record).text)),
               as_int(record_tally_term(record)), as_int(record_last_needed(record)),
               as_int_or_null(records_patient_key(store, tenant->id, facts->patient_uuid)),
               as_int_or_null(records_identifier_key(store, tenant->id, facts->patient_identifier)),
               as_int_or_null(records_phone_key(store, record->contact.phone.text))));
}

static void add_message_rows(SqlBatch *batch, Store *store, const Held *held)
{
    const Record *record = held->record;
    for (guint i = 0; i < record->messages->len; i++) {
        const Message *message = record->messages->pdata[i];
        const Message *before =
            i < held->messages->len ? &g_array_index(held->messages, Message, i) : NULL;
        if (before != NULL && message_equal(before, message))
            continue;
        message_rows_add(batch, record, message);
        if (before != NULL && before->state == message->state)
            continue;
        metrics_add(store->counts, &MESSAGES,
                    FIELDS({"state", as_text(state_name(message->state))}), 1);
        STORE_LOG(store, "info", "message", {"id", as_text(message->id.text)},
                  {"tenant", as_text(record->tenant->id)},
                  {"kind", as_text(kind_name(message->kind))},
                  {"state", as_text(state_name(message->state))},
                  {"reason", as_text(reason_name(message->reason))},
                  {"waiting_for", as_text(reason_name(message->waiting_for))});
    }
}

bool records_save(Records *records, GError **error)
{
    Store *store = records->store;
    /* A new row has no lock yet. A plain INSERT makes the loser of a race begin again. */
    g_autoptr(SqlBatch) added =
        sql_insert_new(store->sql, "appointment", FIXED_COLUMNS ", " CHANGING_COLUMNS, "");
    g_autoptr(SqlBatch) changed =
        sql_upsert_new(store->sql, "appointment", FIXED_COLUMNS, CHANGING_COLUMNS);
    g_autoptr(SqlBatch) messages = message_rows_new(store->sql);
    for (guint i = 0; i < records->all->len; i++) {
        const Record *record = records->all->pdata[i];
        const Held *held = g_hash_table_lookup(records->held, record->id.text);
        if (!held->stored)
            add_record_row(added, store, record);
        else if (record->changed || record_last_needed(record) != held->last_needed)
            add_record_row(changed, store, record);
        add_message_rows(messages, store, held);
    }
    return sql_batch_finish(added, error) && sql_batch_finish(changed, error) &&
           sql_batch_finish(messages, error);
}
