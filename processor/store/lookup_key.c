#include "processor/store/lookup_key.h"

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

int64_t lookup_key_of_programme(const Store *store, const char *tenant_id, const char *filing)
{
    return vault_key(&store->vault, "programme", tenant_id, filing);
}
