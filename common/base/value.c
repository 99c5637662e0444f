#include "common/base/value.h"

#include "common/base/text.h"

#include <inttypes.h>

char *value_display(Value value)
{
    switch (value.kind) {
    case VALUE_TEXT:
        return text_printable(value.text);
    case VALUE_INT:
        return g_strdup_printf("%" PRId64, value.number);
    case VALUE_FRACTION:
        return g_strdup(g_ascii_formatd((char[G_ASCII_DTOSTR_BUF_SIZE]){0}, G_ASCII_DTOSTR_BUF_SIZE,
                                        "%.4f", value.fraction));
    case VALUE_BOOL:
        return g_strdup(value.number ? "yes" : "no");
    case VALUE_TIME:
        return g_strdup(instant_format(value.number).text);
    case VALUE_TEXTS: {
        g_autofree char *joined = text_join(value.texts, ", ");
        return text_printable(joined);
    }
    default:
        return g_strdup("-");
    }
}

Value field_named(const Field *fields, const char *name)
{
    while (fields->name != NULL && !text_equal(fields->name, name))
        fields++;
    g_assert(fields->name != NULL);
    return fields->value;
}
