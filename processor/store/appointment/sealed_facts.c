#include "processor/store/appointment/sealed_facts.h"

#include "common/base/text.h"

static void put_addressees(Json *object, const Addressees *addressees)
{
    json_put_present(object, "highestAddressee", as_int_or_null(addressees->highest));
    if (addressees->known->len == 0)
        return;
    RowSink rows = json_put_rows(object, "addressees");
    for (guint i = 0; i < addressees->known->len; i++) {
        const Addressee *each = &g_array_index(addressees->known, Addressee, i);
        SINK_ROW(rows, {"number", as_int(each->number)}, {"patient", as_int(each->patient)},
                 {"name", as_int(each->name)}, {"address", as_int(each->address)});
    }
}

static void put_answers(Json *object, const GPtrArray *answers)
{
    if (answers->len == 0)
        return;
    RowSink rows = json_put_rows(object, "answers");
    for (guint i = 0; i < answers->len; i++) {
        const StaffAnswer *answer = answers->pdata[i];
        SINK_ROW(rows, {"messageId", as_text(answer->message_id.text)},
                 {"text", as_text(answer->text)}, {"by", as_text(answer->by)});
    }
}

GBytes *sealed_facts_seal(const Store *store, const Appointment *appointment)
{
    g_autoptr(Json) object = json_from_fields(NULL);
    Json *stated_by = json_from_fields(NULL);
    facts_to_json(&appointment->facts, object);
    for (int fact = 0; fact < FACT_COUNT; fact++)
        if (appointment->stated_by[fact] != appointment->precedence)
            json_put(stated_by, fact_name(fact), as_int(appointment->stated_by[fact]));
    json_put_child(object, "statedBy", stated_by);
    json_put_present(object, "followedStart", as_int_or_null(appointment->followed_start));
    json_put_present(object, "closedStart", as_int_or_null(appointment->closed_start));
    json_put_present(object, "historyStart", as_int_or_null(appointment->history_start));
    json_put_present(object, "givenAwayAt", as_int_or_null(appointment->given_away_at));
    json_put_present(object, "typedAt", as_int_or_null(appointment->typed_at));
    json_put_present(object, "soughtUntil", as_int_or_null(appointment->sought_until));
    json_put(object, "bookedAt", as_int(appointment->booked_at));
    json_put_present(object, "neverMoved", as_int_or_null(appointment->never_moved));
    json_put_present(object, "settledByCall", as_int_or_null(appointment->settled_by_call));
    put_answers(object, appointment->answers);
    put_addressees(object, &appointment->addressees);
    g_autoptr(GBytes) plain = text_to_bytes(json_format(object));
    return vault_seal(&store->vault, "facts", appointment->id.text, plain);
}

static bool read_number(const Json *object, const char *name, int64_t *number, GError **error)
{
    return json_read_count(object, name, INT64_MAX, number, error);
}

static bool take_addressees(Addressees *addressees, const Json *object, GError **error)
{
    const Json *known = json_member(object, "addressees");
    for (size_t i = 0; known != NULL && i < json_length(known); i++) {
        const Json *item = json_item(known, i);
        Addressee each = {0};
        if (!read_number(item, "number", &each.number, error) ||
            !read_number(item, "patient", &each.patient, error) ||
            !read_number(item, "name", &each.name, error) ||
            !read_number(item, "address", &each.address, error))
            return false;
        g_array_append_val(addressees->known, each);
    }
    return read_number(object, "highestAddressee", &addressees->highest, error);
}

static void take_answers(GPtrArray *answers, const Json *array)
{
    for (size_t i = 0; array != NULL && i < json_length(array); i++) {
        const Json *item = json_item(array, i);
        StaffAnswer *answer = g_new(StaffAnswer, 1);
        *answer = (StaffAnswer){id_from_text(json_string(json_member(item, "messageId"))),
                                g_strdup(json_string(json_member(item, "text"))),
                                g_strdup(json_string(json_member(item, "by")))};
        g_ptr_array_add(answers, answer);
    }
}

bool sealed_facts_open(const Store *store, Appointment *appointment, GBytes *sealed, GError **error)
{
    g_autoptr(Json) object =
        vault_open_json(&store->vault, "facts", appointment->id.text, sealed, error);
    if (object == NULL || !facts_from_json(&appointment->facts, object, error))
        return false;
    appointment_read_contact(appointment);
    const Json *stated_by = json_member(object, "statedBy");
    for (int fact = 0; fact < FACT_COUNT; fact++) {
        appointment->stated_by[fact] = appointment->precedence;
        if (!json_read_count(stated_by, fact_name(fact), INT64_MAX, &appointment->stated_by[fact],
                             error))
            return false;
    }
    appointment->never_moved = json_has(object, "neverMoved");
    appointment->settled_by_call = json_has(object, "settledByCall");
    take_answers(appointment->answers, json_member(object, "answers"));
    return take_addressees(&appointment->addressees, object, error) &&
           read_number(object, "followedStart", &appointment->followed_start, error) &&
           read_number(object, "bookedAt", &appointment->booked_at, error) &&
           read_number(object, "givenAwayAt", &appointment->given_away_at, error) &&
           read_number(object, "typedAt", &appointment->typed_at, error) &&
           read_number(object, "soughtUntil", &appointment->sought_until, error) &&
           read_number(object, "closedStart", &appointment->closed_start, error) &&
           read_number(object, "historyStart", &appointment->history_start, error);
}

char *sealed_facts_patient_name(const Store *store, const char *id, GBytes *sealed)
{
    g_autoptr(Json) object = vault_open_json(&store->vault, "facts", id, sealed, NULL);
    return g_strdup(json_string(json_member(object, "patientName")));
}

GPtrArray *sealed_facts_merged_uuids(const Store *store, const char *id, GBytes *sealed)
{
    g_autoptr(Json) object = vault_open_json(&store->vault, "facts", id, sealed, NULL);
    g_autoptr(GPtrArray) uuids = g_ptr_array_new_with_free_func(g_free);
    return json_read_texts(object, "mergedPatientUuids", MERGED_LIMIT, uuids, NULL)
               ? g_steal_pointer(&uuids)
               : NULL;
}
