#include "processor/queues/journal_entry.h"

#include "common/amqp/broker.h"
#include "common/base/text.h"
#include "common/protocol/wire.h"

#include <string.h>

/* Base64 adds a third, and JSON may escape some of that. */
#define PIECE_SIZE (BROKER_BODY_LIMIT / 2)

static const char *const KINDS[JOURNAL_KIND_COUNT] = {
    "opt_out",
    "opt_in",
    "forget",
    "remove_tenant",
    "row",
    "revoke_token",
    "replace_credentials",
    "remove_person",
};

GBytes *journal_entry_format(const JournalEntry *entry)
{
    g_autoptr(Json) object = json_from_fields(
        FIELDS({"version", as_int(JOURNAL_VERSION)}, {"kind", as_text(KINDS[entry->kind])},
               {"tenantId", as_text(entry->tenant_id)}, {"phone", as_text(entry->phone)},
               {"sender", as_text(entry->sender)}, {"secret", as_text(entry->secret)},
               {"row", as_text(entry->row)}, {"personKeys", as_texts(entry->person_keys)},
               {"appointmentIds", as_texts(entry->appointment_ids)},
               {"serviceKeys", as_texts(entry->service_keys)}));
    wire_put_decimal(object, "aliasKey", entry->alias_key);
    wire_put_decimal(object, "writtenAt", entry->word.written_at);
    wire_put_decimal(object, "receivedAt", entry->word.received_at);
    return text_to_bytes(json_format(object));
}

static GPtrArray *borrow_texts(const Json *array)
{
    GPtrArray *texts = g_ptr_array_new();
    for (size_t i = 0; i < json_length(array); i++)
        g_ptr_array_add(texts, (char *)json_string(json_item(array, i)));
    return texts;
}

bool journal_entry_parse(GBytes *plain, JournalEntry *entry, GError **error)
{
    Json *source = wire_open(plain, "version", JOURNAL_VERSION, error);
    if (source == NULL)
        return false;
    int kind = text_index(KINDS, JOURNAL_KIND_COUNT, json_string(json_member(source, "kind")));
    *entry = (JournalEntry){
        .kind = (JournalKind)kind,
        .tenant_id = json_string(json_member(source, "tenantId")),
        .phone = json_string(json_member(source, "phone")),
        .sender = json_string(json_member(source, "sender")),
        .secret = json_string(json_member(source, "secret")),
        .person_keys = borrow_texts(json_member(source, "personKeys")),
        .appointment_ids = borrow_texts(json_member(source, "appointmentIds")),
        .service_keys = borrow_texts(json_member(source, "serviceKeys")),
        .row = json_string(json_member(source, "row")),
        .source = source,
    };
    if (kind < 0)
        return fail(error, ERROR_INVALID, "kind: is from a newer release; upgrade");
    return json_read_count(source, "aliasKey", INT64_MAX, &entry->alias_key, error) &&
           json_read_count(source, "writtenAt", INT64_MAX, &entry->word.written_at, error) &&
           json_read_count(source, "receivedAt", INT64_MAX, &entry->word.received_at, error);
}

void journal_entry_clear(JournalEntry *entry)
{
    g_clear_pointer(&entry->person_keys, g_ptr_array_unref);
    g_clear_pointer(&entry->appointment_ids, g_ptr_array_unref);
    g_clear_pointer(&entry->service_keys, g_ptr_array_unref);
    g_clear_pointer(&entry->source, json_free);
}

GPtrArray *journal_record_format(const JournalRecord *record)
{
    GPtrArray *bodies = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    gsize size = 0;
    const guchar *data = record->sealed != NULL ? g_bytes_get_data(record->sealed, &size) : NULL;
    Id copy = id_random();
    for (gsize at = 0; at == 0 || at < size; at += PIECE_SIZE) {
        g_autofree char *encoded =
            data != NULL ? g_base64_encode(data + at, MIN(size - at, PIECE_SIZE)) : NULL;
        g_ptr_array_add(
            bodies,
            text_to_bytes(json_format_fields(FIELDS(
                {"version", as_int(JOURNAL_VERSION)}, {"centreId", as_text(record->centre_id.text)},
                {"generation", as_int(record->generation)}, {"number", as_int(record->number)},
                {"id", as_text(record->id.text)}, {"copy", as_text(copy.text)},
                {"offset", as_int((int64_t)at)}, {"size", as_int((int64_t)size)},
                {"sealed", as_text(encoded)}))));
    }
    return bodies;
}

bool journal_record_parse(GBytes *body, JournalRecord *record, GError **error)
{
    *record = (JournalRecord){0};
    g_autoptr(Json) object = wire_open(body, "version", JOURNAL_VERSION, error);
    if (object == NULL ||
        !wire_read_word(object, "centreId", record->centre_id.text, sizeof(Id), error) ||
        !wire_read_word(object, "id", record->id.text, sizeof(Id), error) ||
        !json_read_count(object, "generation", INSTANT_MAX, &record->generation, error) ||
        !json_read_count(object, "number", INSTANT_MAX, &record->number, error) ||
        !json_read_count(object, "offset", G_MAXINT, &record->offset, error) ||
        !json_read_count(object, "size", G_MAXINT, &record->size, error))
        return false;
    record->copy = id_from_text(json_string(json_member(object, "copy")));
    const char *encoded = json_string(json_member(object, "sealed"));
    gsize size = 0;
    guchar *sealed = g_base64_decode(encoded != NULL ? encoded : "", &size);
    record->sealed = g_bytes_new_take(sealed, size);
    return true;
}

void journal_record_clear(JournalRecord *record)
{
    g_clear_pointer(&record->sealed, g_bytes_unref);
}

GArray *journal_records_new(void)
{
    GArray *records = g_array_new(FALSE, FALSE, sizeof(JournalRecord));
    g_array_set_clear_func(records, (GDestroyNotify)journal_record_clear);
    return records;
}

static int in_order(const void *a, const void *b)
{
    const JournalRecord *first = a;
    const JournalRecord *second = b;
    const int64_t leads[] = {first->generation - second->generation, first->number - second->number,
                             strcmp(first->copy.text, second->copy.text),
                             first->offset - second->offset};
    for (size_t i = 0; i < G_N_ELEMENTS(leads); i++)
        if (leads[i] != 0)
            return leads[i] > 0 ? 1 : -1;
    return 0;
}

GArray *journal_records_join(GArray *pieces)
{
    GArray *records = journal_records_new();
    g_autoptr(GString) joined = g_string_new(NULL);
    g_array_sort(pieces, in_order);
    for (guint i = 0; i < pieces->len; i++) {
        JournalRecord record = g_array_index(pieces, JournalRecord, i);
        if (record.offset == 0)
            g_string_truncate(joined, 0);
        if (record.offset != (int64_t)joined->len)
            continue;
        g_string_append_len(joined, g_bytes_get_data(record.sealed, NULL),
                            (gssize)g_bytes_get_size(record.sealed));
        if ((int64_t)joined->len < record.size)
            continue;
        record.sealed = g_bytes_new(joined->str, joined->len);
        g_array_append_val(records, record);
        g_string_truncate(joined, 0);
    }
    return records;
}
