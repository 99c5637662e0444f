#include "processor/store/patient/notes.h"

#include "common/base/text.h"
#include "processor/rules/patient/noted.h"
#include "processor/store/database/journalled_rows.h"
#include "processor/store/database/lookup_key.h"

#include <inttypes.h>

/* The sealed members that are numbers or texts. */
static const struct {
    const char *name;
    size_t offset;
    bool is_text;
} MEMBERS[] = {
    {"day", offsetof(Note, day), false},
    {"by", offsetof(Note, by), true},
    {"text", offsetof(Note, text), true},
    {"patient", offsetof(Note, addressee.patient), false},
    {"name", offsetof(Note, addressee.name), false},
    {"address", offsetof(Note, addressee.address), false},
    {"precedence", offsetof(Note, precedence), false},
    {"start", offsetof(Note, start), false},
    {"phone", offsetof(Note, phone), true},
    {"programme", offsetof(Note, programme), true},
};

static GBytes *seal(const Store *store, const Note *note)
{
    g_autoptr(Json) object = json_from_fields(FIELDS({"kind", as_text(note->kind->name)}));
    json_put_present(object, "corrects",
                     as_text(note->corrects != NULL ? note->corrects->name : NULL));
    json_put_present(object, "said", as_text(tells_name(note->said)));
    json_put_present(object, "saidKind", as_text(note->said_remote ? VIRTUAL : NULL));
    json_put_present(object, "liftedBy", as_text(text_or_null(note->lifted_by.text)));
    for (size_t i = 0; i < G_N_ELEMENTS(MEMBERS); i++) {
        const void *member = (const char *)note + MEMBERS[i].offset;
        json_put_present(object, MEMBERS[i].name,
                         MEMBERS[i].is_text ? as_text(*(char *const *)member)
                                            : as_int_or_null(*(const int64_t *)member));
    }
    g_autoptr(GBytes) plain = text_to_bytes(json_format(object));
    return vault_seal(&store->vault, "note", note->id.text, plain);
}

static bool open_sealed(const Store *store, Note *note, GBytes *sealed, GError **error)
{
    g_autoptr(Json) object = vault_open_json(&store->vault, "note", note->id.text, sealed, error);
    if (object == NULL)
        return false;
    note->kind = note_kind_named(json_string(json_member(object, "kind")));
    note->corrects = note_kind_named(json_string(json_member(object, "corrects")));
    note->said = tells_from_name(json_string(json_member(object, "said")));
    note->said_remote = text_equal(json_string(json_member(object, "saidKind")), VIRTUAL);
    note->lifted_by = id_from_text(json_string(json_member(object, "liftedBy")));
    for (size_t i = 0; i < G_N_ELEMENTS(MEMBERS); i++) {
        const char *name = MEMBERS[i].name;
        void *member = (char *)note + MEMBERS[i].offset;
        if (MEMBERS[i].is_text ? !json_read_text(object, name, member, error)
                               : !json_read_count(object, name, INT64_MAX, member, error))
            return false;
    }
    return note->kind != NULL || fail(error, ERROR_INVALID, "its kind is from a newer release");
}

static GPtrArray *read_notes(Store *store, const GPtrArray *person_keys,
                             const GPtrArray *appointment_ids, GError **error)
{
    g_autoptr(SqlRows) rows = sql_query(
        store->sql,
        "SELECT noted_at, id, person_key, appointment_id, needed_until, sealed_note FROM note"
        " FORCE INDEX (by_person, by_appointment) WHERE person_key IN (?) OR appointment_id IN (?)"
        " ORDER BY noted_at, id",
        VALUES(as_texts(person_keys), as_texts(appointment_ids)), error);
    if (rows == NULL)
        return NULL;
    GPtrArray *notes = g_ptr_array_new_with_free_func((GDestroyNotify)note_unref);
    while (sql_next(rows)) {
        g_autoptr(Note) note = note_new(NULL, sql_take_int(rows));
        note->id = id_from_text(sql_take_text(rows));
        note->person_key = sql_take_int(rows);
        note->appointment_id = id_from_text(sql_take_text(rows));
        note->needed_until = sql_take_int(rows);
        g_autoptr(GBytes) sealed = sql_take_bytes(rows);
        g_autoptr(GError) damage = NULL;
        /* One bad row must not stop a batch. */
        if (open_sealed(store, note, sealed, &damage))
            g_ptr_array_add(notes, g_steal_pointer(&note));
        else
            LOG_WARNING("note.unreadable", {"id", as_text(note->id.text)},
                        {"problem", as_text(damage != NULL ? damage->message : NULL)});
    }
    return notes;
}

GPtrArray *notes_of_person(Store *store, const GPtrArray *person_keys, GError **error)
{
    return read_notes(store, person_keys, NULL, error);
}

static void add_owner(GHashTable *owners, const char *name, Appointment *appointment)
{
    if (!g_hash_table_contains(owners, name))
        g_hash_table_insert(owners, (char *)name, g_ptr_array_new());
    g_ptr_array_add(g_hash_table_lookup(owners, name), appointment);
}

static void give(Appointment *appointment, Note *note)
{
    const GPtrArray *notes = appointment->notes;
    if (notes->len == 0 || notes->pdata[notes->len - 1] != note)
        g_ptr_array_add(appointment->notes, note_ref(note));
}

/* A plugin may know a patient only by name and number, so a note also stays with its own visit. */
static void hand_out(Note *note, GHashTable *owners)
{
    g_autofree char *key = g_strdup_printf("%" PRId64, note->person_key);
    const GPtrArray *visits = g_hash_table_lookup(owners, key);
    for (guint i = 0; visits != NULL && i < visits->len; i++)
        give(visits->pdata[i], note);
    visits = g_hash_table_lookup(owners, note->appointment_id.text);
    if (visits != NULL && noted_stays_with(note, visits->pdata[0]))
        give(visits->pdata[0], note);
}

bool notes_attach(Store *store, const GPtrArray *appointments, GError **error)
{
    if (appointments->len == 0)
        return true;
    g_autoptr(GPtrArray) keys = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) ids = g_ptr_array_new();
    g_autoptr(GHashTable) owners = /* by person key, and by appointment id */
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < appointments->len; i++) {
        Appointment *appointment = appointments->pdata[i];
        g_ptr_array_set_size(appointment->notes, 0);
        g_ptr_array_add(ids, appointment->id.text);
        add_owner(owners, appointment->id.text, appointment);
        guint next = keys->len;
        lookup_keys_add_person(keys, store, appointment);
        while (next < keys->len)
            add_owner(owners, keys->pdata[next++], appointment);
    }
    g_autoptr(GPtrArray) notes = read_notes(store, keys, ids, error);
    for (guint i = 0; notes != NULL && i < notes->len; i++)
        hand_out(notes->pdata[i], owners);
    return notes != NULL;
}

/* The first key is the surest: two patients may have been given one identifier. */
void notes_file_under(const Store *store, Note *note, const Appointment *visit)
{
    const char *tenant_id = visit->tenant->id;
    g_autoptr(GPtrArray) keys = g_ptr_array_new_with_free_func(g_free);
    lookup_keys_add_person(keys, store, visit);
    note->person_key = keys->len > 0 ? g_ascii_strtoll(keys->pdata[0], NULL, 10)
                                     : vault_key(&store->vault, "visit", tenant_id, visit->uuid);
    note->identifier_key =
        lookup_key_of_identifier(store, tenant_id, visit->facts.patient_identifier);
}

bool notes_add_keys_of_named(Store *store, const char *tenant_id, const char *named,
                             GPtrArray *keys, GError **error)
{
    int64_t identifier_key = lookup_key_of_identifier(store, tenant_id, named);
    /* A note keeps the identifier as it was, and a visit knows better whose it is now. */
    g_autoptr(GPtrArray) noted = sql_query_texts(
        store->sql,
        "SELECT DISTINCT person_key FROM note WHERE identifier_key = ? AND NOT EXISTS (SELECT 1"
        " FROM appointment WHERE patient_key = person_key) AND NOT EXISTS (SELECT 1"
        " FROM appointment a WHERE a.identifier_key = note.identifier_key)",
        VALUES(as_int(identifier_key)), error);
    if (noted == NULL)
        return false;
    if (noted->len > 1)
        return fail(
            error, ERROR_INVALID,
            "several patients have had that identifier; give --patient their uuid in OpenMRS");
    g_ptr_array_extend_and_steal(keys, g_steal_pointer(&noted));
    lookup_keys_add(keys, identifier_key);
    lookup_keys_add(keys, lookup_key_of_patient(store, tenant_id, named));
    return true;
}

bool notes_write(Store *store, const char *tenant_id, const Note *note, GError **error)
{
    g_autoptr(GBytes) sealed = seal(store, note);
    g_autoptr(SqlBatch) row =
        sql_upsert_new(store->sql, "note", "id, tenant_id, person_key, identifier_key",
                       "appointment_id, noted_at, needed_until, sealed_note");
    sql_batch_add(row, VALUES(as_text(note->id.text), as_text(tenant_id), as_int(note->person_key),
                              as_int_or_null(note->identifier_key),
                              as_text(text_or_null(note->appointment_id.text)), as_time(note->at),
                              as_time(note->needed_until), as_bytes(sealed)));
    return sql_batch_finish(row, error);
}

bool notes_save(Store *store, const char *tenant_id, const Note *note, GError **error)
{
    return notes_write(store, tenant_id, note, error) &&
           journal_rows(store, "note", "id = ?", as_text(note->id.text), error);
}

bool notes_delete(Store *store, const Note *note, GError **error)
{
    return journal_delete_rows(store, "note", "id = ?", as_text(note->id.text), error);
}
