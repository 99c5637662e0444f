#include "processor/store/patient/note_conversion.h"

#include "common/base/text.h"
#include "processor/rules/patient/noted.h"
#include "processor/store/appointment/appointments.h"
#include "processor/store/database/lookup_key.h"
#include "processor/store/patient/notes.h"
#include "processor/store/tenant/catalogue.h"

#include <inttypes.h>

#define BATCH 2000

static bool seal_marks(Store *store, GError **error)
{
    g_autoptr(SqlRows) rows = sql_query(
        store->sql, "SELECT id, person_key, tenant_id FROM note WHERE sealed_note IS NULL", NULL,
        error);
    while (rows != NULL && sql_next(rows)) {
        g_autoptr(Note) mark = note_new(note_kind_named("call_only"), NEVER);
        mark->id = id_from_text(sql_take_text(rows));
        mark->person_key = sql_take_int(rows);
        if (!notes_write(store, sql_take_text(rows), mark, error))
            return false;
    }
    return rows != NULL;
}

/* Every copy of one call gets the same id. */
static Note *read_call(const Store *store, const Json *call, const Appointment *visit,
                       GError **error)
{
    const char *outcome = json_string(json_member(call, "outcome"));
    g_autoptr(Note) note = note_new(note_kind_parse_outcome(outcome, error), NEVER);
    noted_describe_visit(note, visit);
    g_clear_pointer(&note->phone, g_free);
    if (note->kind == NULL || !json_read_count(call, "at", INT64_MAX, &note->at, error) ||
        !json_read_count(call, "start", INT64_MAX, &note->start, error) ||
        !json_read_count(call, "day", INT64_MAX, &note->day, error) ||
        !json_read_text(call, "phone", &note->phone, error) ||
        !json_read_text(call, "by", &note->by, error) ||
        !json_read_text(call, "note", &note->text, error))
        return NULL;
    notes_file_under(store, note, visit);
    g_autofree char *identity = g_strdup_printf("%" PRId64 " %" PRId64, note->person_key, note->at);
    note->id = digest_id(crypto_hash(identity, strlen(identity)));
    return g_steal_pointer(&note);
}

/* The call was copied to other visits without its author, and the original is the one to keep. */
static void add_call(GPtrArray *notes, Note *call, Instant needed_until)
{
    call->needed_until = MAX(needed_until, MAX(call->at, call->day));
    for (guint i = 0; i < notes->len; i++) {
        Note *known = notes->pdata[i];
        if (!text_equal(known->id.text, call->id.text))
            continue;
        call->needed_until = MAX(call->needed_until, known->needed_until);
        known->needed_until = call->needed_until;
        if (call->by == NULL)
            return;
        g_ptr_array_remove_index(notes, i);
        break;
    }
    g_ptr_array_add(notes, note_ref(call));
}

/* In that release a patient's newest call overruled all the others. */
static bool write_calls(Store *store, const char *tenant_id, const GPtrArray *notes, GError **error)
{
    const Note *newest = NULL;
    for (guint i = 0; i < notes->len; i++) {
        const Note *note = notes->pdata[i];
        if (note->kind->is_call && (newest == NULL || note->at > newest->at))
            newest = note;
    }
    for (guint i = 0; newest != NULL && i < notes->len; i++) {
        Note *note = notes->pdata[i];
        if (note->kind->is_call && note_stands(note) && note != newest)
            note_lift(note, newest);
        if (note_stands(note))
            note->needed_until = NEVER;
        if (!notes_write(store, tenant_id, note, error))
            return false;
    }
    return true;
}

static bool convert_visit(Store *store, const Id *id, const Json *calls, GError **error)
{
    g_autoptr(Appointments) locked = appointments_lock_one(store, id, error);
    if (locked == NULL)
        return false;
    const Appointment *visit = appointments_find(locked, id);
    if (visit == NULL)
        return fail(error, ERROR_SETUP,
                    "a tenant that has calls cannot be read on this machine; run `clinicwire init` "
                    "where its settings can be");
    g_autoptr(GPtrArray) key = g_ptr_array_new_with_free_func(g_free);
    Note filed = {0};
    notes_file_under(store, &filed, visit);
    lookup_keys_add(key, filed.person_key);
    g_autoptr(GPtrArray) notes = notes_of_person(store, key, error);
    for (size_t i = 0; notes != NULL && i < json_length(calls); i++) {
        g_autoptr(Note) call = read_call(store, json_item(calls, i), visit, error);
        if (call == NULL)
            return false;
        add_call(notes, call, appointment_last_needed(visit));
    }
    return notes != NULL && write_calls(store, visit->tenant->id, notes, error);
}

bool note_conversion_step(Store *store, Id *after, Progress *progress, GError **error)
{
    g_autoptr(SqlRows) rows =
        sql_query(store->sql,
                  "SELECT id, IF(keeping = ?, sealed_facts, NULL) FROM appointment"
                  " FORCE INDEX (PRIMARY) WHERE id > ? ORDER BY id LIMIT ?",
                  VALUES(as_int(RETAIN_ALL), as_text(after->text), as_int(BATCH)), error);
    if (rows == NULL || (after->text[0] == '\0' && !seal_marks(store, error)))
        return false;
    while (sql_next(rows)) {
        *after = id_from_text(sql_take_text(rows));
        progress->count++;
        g_autoptr(GBytes) sealed = sql_take_bytes(rows);
        g_autoptr(Json) facts = vault_open_json(&store->vault, "facts", after->text, sealed, NULL);
        const Json *calls = json_member(facts, "calls");
        if (calls != NULL && !convert_visit(store, after, calls, error))
            return false;
    }
    progress->more = progress->count == BATCH;
    /* A note holds for visits that its call did not reach. */
    return progress->more ||
           sql_run(store->sql,
                   "UPDATE tenant SET replan_after = '' WHERE id IN (SELECT tenant_id FROM note)",
                   NULL, error);
}
