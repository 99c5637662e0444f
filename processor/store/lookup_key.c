#include "processor/store/lookup_key.h"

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
