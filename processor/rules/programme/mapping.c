#include "processor/rules/programme/mapping.h"

#include "common/base/text.h"

#include <string.h>

#define SEPARATORS ",;\r\n"
#define QUOTES "\"“”"

char *mapping_fold(const char *service)
{
    if (service == NULL)
        return NULL;
    g_autofree char *lower = g_utf8_casefold(service, -1);
    g_autofree char *normal = g_utf8_normalize(lower, -1, G_NORMALIZE_ALL);
    GString *folded = g_string_new(NULL);
    for (const char *at = normal; *at != '\0'; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        if (g_unichar_isgraph(character) && g_utf8_strchr(QUOTES, -1, character) == NULL)
            g_string_append_unichar(folded, character == 0x2019 ? '\'' : character);
    }
    return g_string_free(folded, FALSE);
}

const Mapping *mapping_find(const GPtrArray *mappings, const char *folded)
{
    for (guint i = 0; i < mappings->len; i++) {
        const Mapping *mapping = mappings->pdata[i];
        if (text_equal(mapping->folded, folded))
            return mapping;
    }
    return NULL;
}

/* A name may hold commas, so the list is searched and not split. */
bool mapping_is_listed(const Mapping *mapping, const char *services)
{
    if (services == NULL)
        return false;
    g_autofree char *list = g_strdelimit(g_strconcat(",", services, ",", NULL), SEPARATORS, ',');
    g_autofree char *folded = mapping_fold(list);
    g_autofree char *item =
        g_strdelimit(g_strconcat(",", mapping->folded, ",", NULL), SEPARATORS, ',');
    return strstr(folded, item) != NULL;
}

bool mapping_names_programme(const GPtrArray *mappings, const char *programme)
{
    for (guint i = 0; i < mappings->len; i++)
        if (text_equal(((const Mapping *)mappings->pdata[i])->programme, programme))
            return true;
    return false;
}

static void mapping_free(Mapping *mapping)
{
    g_free(mapping->service);
    g_free(mapping->folded);
    g_free(mapping->programme);
    g_free(mapping);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Mapping, mapping_free)

/* A service's name runs up to the "=", so it may hold commas. */
static Mapping *take_mapping(const char **cursor)
{
    size_t left = strcspn(*cursor, "=");
    const char *right = *cursor + left + ((*cursor)[left] != '\0');
    size_t length = strcspn(right, SEPARATORS);
    Mapping *mapping = g_new(Mapping, 1);
    mapping->service = g_strstrip(g_strndup(*cursor, left));
    mapping->folded = mapping_fold(mapping->service);
    g_autofree char *programme = g_strndup(right, length);
    mapping->programme = mapping_fold(programme);
    *cursor = right + length + strspn(right + length, SEPARATORS " \t");
    return mapping;
}

static bool check(const Mapping *mapping, const GPtrArray *earlier, GError **error)
{
    if (*mapping->folded == '\0' || *mapping->programme == '\0' ||
        strchr(mapping->programme, '=') != NULL)
        return fail(error, ERROR_INVALID,
                    "write each as SERVICE = PROGRAMME, with commas between; \"%s\" is not",
                    mapping->service);
    const Mapping *same = mapping_find(earlier, mapping->folded);
    if (same != NULL && !text_equal(same->programme, mapping->programme))
        return fail(error, ERROR_INVALID, "\"%s\" is mapped to both %s and %s", mapping->service,
                    same->programme, mapping->programme);
    return earlier->len < MAPPING_LIMIT ||
           fail(error, ERROR_INVALID, "map at most %d services", MAPPING_LIMIT);
}

bool setting_mappings(const Setting *setting G_GNUC_UNUSED, const char *text, void *member,
                      GError **error)
{
    g_autoptr(GPtrArray) mappings = g_ptr_array_new_with_free_func((GDestroyNotify)mapping_free);
    const char *cursor = text != NULL ? text + strspn(text, SEPARATORS) : "";
    while (*cursor != '\0') {
        g_autoptr(Mapping) mapping = take_mapping(&cursor);
        if (!check(mapping, mappings, error))
            return false;
        if (mapping_find(mappings, mapping->folded) == NULL)
            g_ptr_array_add(mappings, g_steal_pointer(&mapping));
    }
    g_clear_pointer((GPtrArray **)member, g_ptr_array_unref);
    *(GPtrArray **)member = g_steal_pointer(&mappings);
    return true;
}
