#include "common/http/form.h"

#include "common/base/text.h"

#include <inttypes.h>
#include <string.h>

static void field_free(void *data)
{
    FormField *field = data;
    g_free(field->name);
    g_bytes_unref(field->bytes);
    g_free(field->text);
    g_free(field);
}

GPtrArray *form_new(void)
{
    return g_ptr_array_new_with_free_func(field_free);
}

static bool add_field(GPtrArray *form, char *pair, GError **error)
{
    size_t name_size = strcspn(g_strdelimit(pair, "+", ' '), "=");
    const char *encoded = pair + name_size + (pair[name_size] == '=');
    g_autoptr(GBytes) name = g_uri_unescape_bytes(pair, (gssize)name_size, NULL, NULL);
    g_autoptr(GBytes) value = g_uri_unescape_bytes(encoded, -1, NULL, NULL);
    if (name == NULL || value == NULL)
        return fail(error, ERROR_INVALID, "a field has a %% without two hex digits after it");

    FormField *field = g_new(FormField, 1);
    *field = (FormField){text_from_bytes(name), g_bytes_ref(value), text_from_bytes(value)};
    g_ptr_array_add(form, field);
    return true;
}

bool form_parse(GPtrArray *form, const char *encoded, GError **error)
{
    g_auto(GStrv) pairs = g_strsplit(encoded, "&", FORM_FIELD_LIMIT + 1);
    if (g_strv_length(pairs) > FORM_FIELD_LIMIT)
        return fail(error, ERROR_INVALID, "more than %d fields", FORM_FIELD_LIMIT);
    for (char **pair = pairs; *pair != NULL; pair++)
        if (**pair != '\0' && !add_field(form, *pair, error))
            return false;
    return true;
}

const FormField *form_find(const GPtrArray *form, const char *name)
{
    for (guint i = 0; i < form->len; i++) {
        const FormField *field = form->pdata[i];
        if (text_equal(field->name, name))
            return field;
    }
    return NULL;
}

const char *form_text(const GPtrArray *form, const char *name)
{
    const FormField *field = form_find(form, name);
    return field != NULL ? text_or_null(field->text) : NULL;
}

char *form_format(const Field *fields)
{
    GString *form = g_string_new(NULL);
    for (const Field *field = fields; field->name != NULL; field++) {
        if (field->value.kind == VALUE_NULL)
            continue;
        g_autofree char *text = field->value.kind == VALUE_TEXT ? g_strdup(field->value.text)
                                                                : value_display(field->value);
        g_string_append_printf(form, "%s%s=", form->len > 0 ? "&" : "", field->name);
        g_string_append_uri_escaped(form, text, NULL, FALSE);
    }
    return g_string_free(form, FALSE);
}

bool form_read_number(const GPtrArray *form, const char *name, int64_t least, int64_t most,
                      int64_t *number, GError **error)
{
    const char *text = form_text(form, name);
    return text == NULL || g_ascii_string_to_signed(text, 10, least, most, number, NULL) ||
           fail(error, ERROR_INVALID, "%s: must be a whole number from %" PRId64 " to %" PRId64,
                name, least, most);
}
