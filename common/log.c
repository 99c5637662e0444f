#include "common/log.h"

#include <stdio.h>
#include <string.h>

static void append_field(GString *line, const Field *field)
{
    g_autofree char *text = value_display(field->value);
    if (strpbrk(text, " \"=") == NULL)
        g_string_append_printf(line, " %s=%s", field->name, text);
    else
        g_string_append_printf(line, " %s=\"%s\"", field->name, g_strdelimit(text, "\"", '\''));
}

void log_line(const char *level, const char *event, const Field *fields)
{
    g_autoptr(GString) line = g_string_new(instant_format(instant_now()).text);
    g_string_append_printf(line, " %s %s", level, event);
    for (const Field *field = fields; field->name != NULL; field++)
        if (field->value.kind != VALUE_NULL)
            append_field(line, field);
    g_string_append_c(line, '\n');
    (void)fputs(line->str, stderr);
}
