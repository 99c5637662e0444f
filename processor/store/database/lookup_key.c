#include "processor/store/database/lookup_key.h"

#include "processor/rules/contact/numbering_changes.h"

#include <inttypes.h>

int64_t lookup_key_of_patient(const Store *store, const char *tenant_id, const char *patient_uuid)
{
    return vault_key(&store->vault, "patient", tenant_id, patient_uuid);
}

int64_t lookup_key_of_identifier(const Store *store, const char *tenant_id, const char *identifier)
{
    return vault_key(&store->vault, "identifier", tenant_id, identifier);
}

int64_t lookup_key_of_phone(const Store *store, const char *e164)
{
    return vault_key(&store->vault, "phone", "", e164);
}

GPtrArray *lookup_keys_of_phone(const Store *store, const char *e164)
{
    g_autoptr(GPtrArray) spellings = numbering_changes_spellings(e164);
    GPtrArray *keys = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < spellings->len; i++)
        g_ptr_array_add(
            keys, g_strdup_printf("%" PRId64, lookup_key_of_phone(store, spellings->pdata[i])));
    return keys;
}

GPtrArray *lookup_keys_of_phones(const Store *store, const GPtrArray *numbers)
{
    GPtrArray *keys = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < numbers->len; i++)
        g_ptr_array_extend_and_steal(keys, lookup_keys_of_phone(store, numbers->pdata[i]));
    return keys;
}

GPtrArray *lookup_keys_of_contact(const Store *store, const Contact *contact)
{
    GPtrArray *keys = lookup_keys_of_phone(store, contact->phone.text);
    for (size_t i = 0; i < OTHER_PHONE_LIMIT && contact->other_phones[i].text[0] != '\0'; i++)
        g_ptr_array_extend_and_steal(keys,
                                     lookup_keys_of_phone(store, contact->other_phones[i].text));
    return keys;
}

int64_t lookup_key_of_programme(const Store *store, const char *tenant_id, const char *filing)
{
    return vault_key(&store->vault, "programme", tenant_id, filing);
}

void lookup_keys_add(GPtrArray *keys, int64_t key)
{
    if (key != 0)
        g_ptr_array_add(keys, g_strdup_printf("%" PRId64, key));
}

void lookup_keys_add_merged(GPtrArray *keys, const Store *store, const char *tenant_id,
                            const GPtrArray *merged_uuids)
{
    for (guint i = 0; merged_uuids != NULL && i < merged_uuids->len; i++)
        lookup_keys_add(keys, lookup_key_of_patient(store, tenant_id, merged_uuids->pdata[i]));
}

/* A plugin may send neither uuid nor identifier, and then name and phone together are the person.
 */
void lookup_keys_add_person(GPtrArray *keys, const Store *store, const Appointment *appointment)
{
    const char *tenant_id = appointment->tenant->id;
    const Facts *facts = &appointment->facts;
    lookup_keys_add(keys, lookup_key_of_patient(store, tenant_id, facts->patient_uuid));
    lookup_keys_add(keys, lookup_key_of_identifier(store, tenant_id, facts->patient_identifier));
    if (facts->patient_uuid != NULL || facts->patient_identifier != NULL) {
        lookup_keys_add_merged(keys, store, tenant_id, facts->merged_uuids);
        return;
    }
    Phone phone = phone_read(facts->phone, appointment->tenant->region.text);
    g_autoptr(GPtrArray) spellings = numbering_changes_spellings(phone.text);
    for (guint i = 0; i < spellings->len && phone.text[0] != '\0'; i++) {
        g_autofree char *person = g_strconcat(spellings->pdata[i], " ", facts->patient_name, NULL);
        lookup_keys_add(keys, vault_key(&store->vault, "person", tenant_id, person));
    }
}
