#include "plugin-agent/pins.h"

#include "common/base/text.h"

#include <string.h>

/* Not every uuid in OpenMRS is well formed. The digit or hyphen tells one from a word of a name. */
#define PIN "(?=[^\\s,=]*[0-9-])[^\\s,=]+"
#define PINS "(?<=[^\\s,])\\s+=\\s*(" PIN "(\\s+" PIN ")*)(?=\\s*(,|$))"

char *pins_strip(const char *list)
{
    g_autoptr(GRegex) pins = g_regex_new(PINS, G_REGEX_RAW, 0, NULL);
    char *stripped = g_regex_replace_literal(pins, list != NULL ? list : "", -1, 0, "", 0, NULL);
    return stripped != NULL ? stripped : g_strdup(list);
}

GPtrArray *pins_of(const char *item)
{
    g_autofree char *name = pins_strip(item);
    g_autofree char *pins = g_strdup(text_equal(name, item) ? "" : strrchr(item, '=') + 1);
    return text_split_list(g_strdelimit(pins, " \t", ','));
}

char *pins_add(const char *item, const GPtrArray *uuids)
{
    g_autofree char *name = pins_strip(item);
    g_autoptr(GPtrArray) pins = pins_of(item);
    guint before = pins->len;
    for (guint i = 0; i < uuids->len; i++) {
        const char *uuid = uuids->pdata[i];
        if (!text_alike(uuid, name) && g_regex_match_simple("^" PIN "$", uuid, G_REGEX_RAW, 0) &&
            !g_ptr_array_find_with_equal_func(pins, uuid, g_str_equal, NULL))
            g_ptr_array_add(pins, g_strdup(uuid));
    }
    g_autofree char *joined = text_join(pins, " ");
    return pins->len == before ? g_strdup(item) : g_strdup_printf("%s = %s", name, joined);
}
