#include "common/protocol/terms.h"

#include "common/base/text.h"
#include "common/protocol/site_command.h"

GBytes *terms_format(const Terms *terms)
{
    g_autoptr(GPtrArray) none = g_ptr_array_new();
    const GPtrArray *types = terms->encounter_types != NULL ? terms->encounter_types : none;
    return text_to_bytes(json_format_fields(
        FIELDS({"schemaVersion", as_int(COMMAND_SCHEMA_VERSION)}, {"command", as_text("terms")},
               {"newSite", as_bool(terms->is_new_site)},
               {"missingDays", as_int(terms->missing_days)}, {"encounterTypes", as_texts(types)})));
}

bool terms_from_json(Terms *terms, const Json *object, GError **error)
{
    *terms = (Terms){.encounter_types = g_ptr_array_new_with_free_func(g_free)};
    if (!json_read_bool(object, "newSite", &terms->is_new_site, error) ||
        !json_read_count(object, "missingDays", MOST_MISSING_DAYS, &terms->missing_days, error) ||
        !json_read_texts(object, "encounterTypes", ENCOUNTER_TYPE_LIMIT, terms->encounter_types,
                         error))
        return false;
    for (guint i = 0; i < terms->encounter_types->len; i++)
        if (!uuid_check("encounterTypes", terms->encounter_types->pdata[i], error))
            return false;
    return true;
}

Id terms_id(const Terms *terms)
{
    g_autoptr(GBytes) body = terms_format(terms);
    return digest_id(crypto_hash(g_bytes_get_data(body, NULL), g_bytes_get_size(body)));
}

void terms_clear(Terms *terms)
{
    g_clear_pointer(&terms->encounter_types, g_ptr_array_unref);
}
