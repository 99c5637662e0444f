#include "common/base/text.h"

#include <string.h>

bool text_equal(const char *a, const char *b)
{
    return g_strcmp0(a, b) == 0;
}

const char *text_or_null(const char *text)
{
    return text != NULL && *text != '\0' ? text : NULL;
}

bool text_alike(const char *a, const char *b)
{
    if (a == NULL || b == NULL)
        return false;
    g_autofree char *folded_a = g_utf8_casefold(a, -1);
    g_autofree char *folded_b = g_utf8_casefold(b, -1);
    return text_equal(folded_a, folded_b);
}

char *text_trimmed(const char *text)
{
    if (text == NULL)
        return NULL;
    g_autofree char *copy = g_strstrip(g_strdup(text));
    return *copy != '\0' ? g_steal_pointer(&copy) : NULL;
}

char *text_printable(const char *text)
{
    const char *plain = text;
    while (g_ascii_isprint(*plain))
        plain++;
    if (*plain == '\0')
        return g_strdup(text);

    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *out = g_string_sized_new(strlen(valid));
    for (const char *at = valid; *at != '\0'; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        g_string_append_unichar(out, g_unichar_iscntrl(character) ? ' ' : character);
    }
    return g_string_free(out, FALSE);
}

char *text_shortened(const char *text, glong limit)
{
    if (text == NULL)
        return NULL;
    glong length = g_utf8_strlen(text, -1);
    return g_utf8_substring(text, 0, MIN(length, limit));
}

GPtrArray *text_split_list(const char *list)
{
    GPtrArray *items = g_ptr_array_new_with_free_func(g_free);
    g_auto(GStrv) parts = g_strsplit(list != NULL ? list : "", ",", -1);
    for (char **part = parts; *part != NULL; part++) {
        char *item = text_trimmed(*part);
        if (item != NULL)
            g_ptr_array_add(items, item);
    }
    return items;
}

char *text_join(const GPtrArray *texts, const char *separator)
{
    GString *out = g_string_new(NULL);
    for (guint i = 0; i < texts->len; i++) {
        if (i > 0)
            g_string_append(out, separator);
        g_string_append(out, texts->pdata[i]);
    }
    return g_string_free(out, FALSE);
}

GPtrArray *text_slice(const GPtrArray *texts, guint start, guint count)
{
    GPtrArray *slice = g_ptr_array_new();
    for (guint i = start; i < texts->len && slice->len < count; i++)
        g_ptr_array_add(slice, texts->pdata[i]);
    return slice;
}

bool text_list_has(const char *list, const char *item)
{
    if (list == NULL)
        return false;
    g_autoptr(GPtrArray) items = text_split_list(list);
    for (guint i = 0; i < items->len; i++)
        if (text_alike(items->pdata[i], item))
            return true;
    return false;
}

void text_replace(char **slot, const char *text)
{
    char *copy = g_strdup(text);
    g_free(*slot);
    *slot = copy;
}

char *text_hex(const void *data, size_t size)
{
    static const char DIGITS[] = "0123456789abcdef";
    const unsigned char *bytes = data;
    char *hex = g_malloc0(2 * size + 1);
    for (size_t i = 0; i < size; i++) {
        hex[2 * i] = DIGITS[bytes[i] >> 4];
        hex[2 * i + 1] = DIGITS[bytes[i] & 0xf];
    }
    return hex;
}

size_t text_bom_size(const char *text, size_t size)
{
    static const char BOM[] = "\xef\xbb\xbf";
    return size >= strlen(BOM) && memcmp(text, BOM, strlen(BOM)) == 0 ? strlen(BOM) : 0;
}

const char *text_skip_bom(const char *text)
{
    return text + text_bom_size(text, strlen(text));
}

int text_index(const char *const *names, size_t count, const char *name)
{
    for (size_t i = 0; i < count && name != NULL; i++)
        if (names[i] != NULL && g_ascii_strcasecmp(names[i], name) == 0)
            return (int)i;
    return -1;
}

GBytes *text_to_bytes(char *owned)
{
    return g_bytes_new_take(owned, strlen(owned));
}

char *text_from_bytes(GBytes *bytes)
{
    gsize size = 0;
    const char *data = g_bytes_get_data(bytes, &size);
    return g_utf8_make_valid(size > 0 ? data : "", (gssize)size);
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

GPtrArray *text_sorted_keys(GHashTable *table)
{
    GPtrArray *names = g_ptr_array_new();
    GHashTableIter each;
    void *name = NULL;
    g_hash_table_iter_init(&each, table);
    while (g_hash_table_iter_next(&each, &name, NULL))
        g_ptr_array_add(names, name);
    g_ptr_array_sort(names, compare_names);
    return names;
}
