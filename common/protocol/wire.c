#include "common/protocol/wire.h"

#include <inttypes.h>

Json *wire_open(GBytes *body, const char *version_field, int newest, GError **error)
{
    g_autoptr(Json) object = json_parse_object(body, error);
    int64_t version = 0;
    if (object == NULL || !json_read_count(object, version_field, G_MAXINT, &version, error))
        return NULL;
    if (version >= 1 && version <= newest)
        return g_steal_pointer(&object);
    if (version == 0)
        error_set(error, ERROR_INVALID, "%s: is missing", version_field);
    else
        error_set(error, ERROR_INVALID, "%s: this release reads up to %d; upgrade it",
                  version_field, newest);
    return NULL;
}

void wire_put_decimal(Json *object, const char *name, int64_t number)
{
    g_autofree char *digits = g_strdup_printf("%" PRId64, number);
    json_put(object, name, as_text(digits));
}

bool wire_read_word(const Json *object, const char *name, char *word, size_t size, GError **error)
{
    g_autofree char *text = NULL;
    if (!json_read_text(object, name, &text, error))
        return false;
    if (text != NULL && (!g_str_is_ascii(text) || g_strlcpy(word, text, size) >= size))
        return fail(error, ERROR_INVALID, "%s: must be at most %zu ASCII characters", name,
                    size - 1);
    return true;
}

bool wire_read_instant(const Json *object, const char *name, Instant *instant, GError **error)
{
    WrittenTime time = {0};
    if (!json_read_time(object, name, &time, error))
        return false;
    *instant = time.at;
    return true;
}
