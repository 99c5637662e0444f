#include "processor/queues/journal_entry.h"

#include "common/base/text.h"
#include "common/protocol/wire.h"

static const char *const KINDS[JOURNAL_KIND_COUNT] = {
    "opt_out",       "opt_in",        "forget", "revoke_token", "replace_credentials",
    "remove_tenant", "remove_person",
};

GBytes *journal_entry_format(const JournalEntry *entry)
{
    g_autoptr(Json) object = json_from_fields(
        FIELDS({"version", as_int(JOURNAL_VERSION)}, {"kind", as_text(KINDS[entry->kind])},
               {"tenantId", as_text(entry->tenant_id)}, {"phone", as_text(entry->phone)},
               {"sender", as_text(entry->sender)}, {"secret", as_text(entry->secret)},
               {"personKeys", as_texts(entry->person_keys)},
               {"appointmentIds", as_texts(entry->appointment_ids)}));
    wire_put_decimal(object, "aliasKey", entry->alias_key);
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
        .source = source,
    };
    if (kind < 0)
        return fail(error, ERROR_INVALID, "kind: is from a newer release; upgrade");
    return json_read_count(source, "aliasKey", INT64_MAX, &entry->alias_key, error);
}

void journal_entry_clear(JournalEntry *entry)
{
    g_clear_pointer(&entry->person_keys, g_ptr_array_unref);
    g_clear_pointer(&entry->appointment_ids, g_ptr_array_unref);
    g_clear_pointer(&entry->source, json_free);
}

GBytes *journal_record_format(const JournalRecord *record)
{
    GBytes *sealed = record->sealed;
    g_autofree char *encoded =
        sealed != NULL ? g_base64_encode(g_bytes_get_data(sealed, NULL), g_bytes_get_size(sealed))
                       : NULL;
    return text_to_bytes(json_format_fields(
        FIELDS({"version", as_int(JOURNAL_VERSION)}, {"centreId", as_text(record->centre_id.text)},
               {"generation", as_int(record->generation)}, {"number", as_int(record->number)},
               {"id", as_text(record->id.text)}, {"sealed", as_text(encoded)})));
}

bool journal_record_parse(GBytes *body, JournalRecord *record, GError **error)
{
    *record = (JournalRecord){0};
    g_autoptr(Json) object = wire_open(body, "version", JOURNAL_VERSION, error);
    if (object == NULL ||
        !wire_read_word(object, "centreId", record->centre_id.text, sizeof(Id), error) ||
        !wire_read_word(object, "id", record->id.text, sizeof(Id), error) ||
        !json_read_count(object, "generation", INSTANT_MAX, &record->generation, error) ||
        !json_read_count(object, "number", INSTANT_MAX, &record->number, error))
        return false;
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
    int64_t lead = first->generation != second->generation ? first->generation - second->generation
                                                           : first->number - second->number;
    return (lead > 0) - (lead < 0);
}

void journal_records_sort(GArray *records)
{
    g_array_sort(records, in_order);
}
