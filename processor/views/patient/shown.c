#include "processor/views/patient/shown.h"

#include "processor/rules/appointment/appointment.h"
#include "processor/store/database/lookup_key.h"
#include "processor/store/patient/looks.h"

static const char *member(const Json *row, const char *name)
{
    return json_string(json_member(row, name));
}

static void note_row(const Store *store, Looks *looks, const char *tenant_id, const Json *row)
{
    const char *identifier = member(row, "patientIdentifier");
    const char *uuid = member(row, "appointmentUuid");
    if (uuid == NULL && json_has(row, "appointmentUuids"))
        uuid = json_string(json_item(json_member(row, "appointmentUuids"), 0));
    bool shows_patient = identifier != NULL || member(row, "patientName") != NULL ||
                         member(row, "phoneNumber") != NULL || member(row, "from") != NULL;
    if (uuid != NULL && shows_patient)
        looks_add_visit(looks, appointment_id_of(tenant_id, uuid).text);
    else
        looks_add_person(looks, tenant_id, lookup_key_of_identifier(store, tenant_id, identifier));
}

bool shown_note_rows(Store *store, const char *place, const char *tenant_id, const Json *rows,
                     GError **error)
{
    if (rows == NULL)
        return true;
    g_autoptr(Looks) looks = looks_new(store, place);
    for (size_t i = 0; i < json_length(rows); i++) {
        const Json *row = json_item(rows, i);
        const char *named = member(row, "tenantId");
        if (named != NULL || tenant_id != NULL)
            note_row(store, looks, named != NULL ? named : tenant_id, row);
    }
    return looks_save(looks, error);
}
