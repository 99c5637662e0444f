#include "processor/views/patient/patient_record.h"

#include "common/base/text.h"
#include "processor/rules/appointment/booking.h"
#include "processor/store/appointment/search.h"
#include "processor/store/clinical/clinical_events.h"
#include "processor/store/database/erasure.h"
#include "processor/store/database/lookup_key.h"
#include "processor/store/patient/looks.h"
#include "processor/store/patient/notes.h"
#include "processor/store/replies/opt_outs.h"
#include "processor/store/replies/replies.h"
#include "processor/views/appointment/timeline.h"

/* A record that was merged into another is not a second person. */
static bool check_one_person(const GPtrArray *visits, GError **error)
{
    g_autoptr(GHashTable) uuids = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < visits->len; i++) {
        const Facts *facts = &((const Appointment *)visits->pdata[i])->facts;
        if (facts->patient_uuid != NULL)
            g_hash_table_add(uuids, facts->patient_uuid);
    }
    for (guint i = 0; i < visits->len; i++) {
        const GPtrArray *merged = ((const Appointment *)visits->pdata[i])->facts.merged_uuids;
        for (guint j = 0; merged != NULL && j < merged->len; j++)
            g_hash_table_remove(uuids, merged->pdata[j]);
    }
    g_autoptr(GPtrArray) sorted = text_sorted_keys(uuids);
    g_autofree char *list = text_join(sorted, ", ");
    return sorted->len <= 1 ||
           fail(error, ERROR_INVALID,
                "several records have that identifier; give --patient one of their uuids: %s",
                list);
}

bool patient_record_find(Store *store, PatientRecord *record, GError **error)
{
    const Search search = {
        .tenant_id = record->tenant_id, .patient = record->named, .whole_patient = true};
    record->keys = g_ptr_array_new_with_free_func(g_free);
    record->ids = search_appointment_ids(store, &search, error);
    record->visits = record->ids != NULL ? appointments_read(store, record->ids, error) : NULL;
    if (record->visits == NULL)
        return false;
    const GPtrArray *all = appointments_all(record->visits);
    for (guint i = 0; i < all->len; i++)
        lookup_keys_add_person(record->keys, store, all->pdata[i]);
    return notes_add_keys_of_named(store, record->tenant_id, record->named, record->keys, error) &&
           check_one_person(all, error);
}

void patient_record_clear(PatientRecord *record)
{
    appointments_free(record->visits);
    g_clear_pointer(&record->ids, g_ptr_array_unref);
    g_clear_pointer(&record->keys, g_ptr_array_unref);
}

static bool describe_visit(Store *store, const Appointment *visit, Json *object, GError **error)
{
    Placement placement = visit->placement;
    const Trial *trial = placement.trial;
    TimeText start = booking_shown_start(visit);
    Json *item = json_add_item(
        object, "visits",
        FIELDS({"localStart", as_text(start.text)}, {"appointmentUuid", as_text(visit->uuid)},
               {"attendance", as_text(attendance_name(visit->verdict.attendance))},
               {"programme", as_text(programme_name(placement.programme))},
               {"trial", as_text(trial != NULL ? trial->name : NULL)},
               {"arm", as_text(trial != NULL ? trial->arms[placement.arm].programme : NULL)}));
    /* A relative's number is shown only where it is used. This copy borrows its text. */
    Facts own = visit->facts;
    own.supporter_phone = NULL;
    if (!visit->contact.is_guardian)
        own.guardian_phone = NULL;
    facts_to_json(&own, item);
    return timeline_list(store, visit, NULL,
                         (TimelineSinks){.sentences = json_put_rows(item, "history")}, error);
}

static bool describe_notes(Store *store, const PatientRecord *record, RowSink sink, GError **error)
{
    g_autoptr(GPtrArray) notes = notes_of_person(store, record->keys, error);
    for (guint i = 0; notes != NULL && i < notes->len; i++) {
        const Note *note = notes->pdata[i];
        const Appointment *visit = appointments_find(record->visits, &note->appointment_id);
        TimeText day = day_format(note->day);
        SINK_ROW(sink, {"at", as_time(note->at)}, {"kind", as_text(note->kind->name)},
                 {"stopsTexts", as_bool(note_stands(note))},
                 {"corrected", as_bool(note_is_lifted(note))},
                 {"corrects", as_text(note->corrects != NULL ? note->corrects->name : NULL)},
                 {"on", as_text(note->day != NEVER ? day.text : NULL)},
                 {"phoneNumber", as_text(note->phone)}, {"by", as_text(note->by)},
                 {"note", as_text(note->text)}, {"programme", as_text(note->programme)},
                 {"appointmentUuid", as_text(visit != NULL ? visit->uuid : NULL)});
    }
    return notes != NULL;
}

static bool describe_opt_outs(Store *store, const PatientRecord *record, RowSink sink,
                              GError **error)
{
    const GPtrArray *all = appointments_all(record->visits);
    g_autoptr(GPtrArray) phone_keys = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < all->len; i++)
        g_ptr_array_extend_and_steal(
            phone_keys, lookup_keys_of_contact(store, &((Appointment *)all->pdata[i])->contact));
    return opt_outs_list_of_person(store, record->tenant_id, record->keys, phone_keys, sink, error);
}

static bool describe_clinical(Store *store, const PatientRecord *record, Json *object,
                              GError **error)
{
    g_autoptr(GPtrArray) events = clinical_events_of_person(store, record->keys, error);
    json_put_rows(object, "clinicalEvents");
    for (guint i = 0; events != NULL && i < events->len; i++) {
        g_autoptr(GBytes) body = clinical_event_format(events->pdata[i]);
        Json *event = json_parse_object(body, error);
        if (event == NULL)
            return false;
        json_append(json_member(object, "clinicalEvents"), event);
    }
    return events != NULL;
}

bool patient_record_describe(Store *store, const PatientRecord *record, Json *object,
                             GError **error)
{
    g_autoptr(GPtrArray) forgotten = erasure_find_forgotten(store, record->keys, error);
    if (forgotten == NULL)
        return false;
    json_put(object, "tenantId", as_text(record->tenant_id));
    json_put(object, "patient", as_text(record->named));
    json_put(object, "forgotten", as_bool(forgotten->len > 0));
    json_put_rows(object, "visits");
    for (guint i = 0; i < record->ids->len; i++) {
        Id id = id_from_text(record->ids->pdata[i]);
        const Appointment *visit = appointments_find(record->visits, &id);
        if (visit != NULL && !describe_visit(store, visit, object, error))
            return false;
    }
    const ReplyFilter theirs = {.person_keys = record->keys, .all = true};
    return describe_notes(store, record, json_put_rows(object, "notes"), error) &&
           replies_list(store, theirs, json_put_rows(object, "replies"), error) &&
           describe_opt_outs(store, record, json_put_rows(object, "optOuts"), error) &&
           describe_clinical(store, record, object, error) &&
           looks_list(store, record->tenant_id, record->keys, json_put_rows(object, "looks"),
                      error);
}
