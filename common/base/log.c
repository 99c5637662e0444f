#include "common/base/log.h"

#include <stdio.h>
#include <string.h>

#include "common/base/json.h"
#include "common/base/text.h"

static bool as_json;

void log_use_json(bool json)
{
    as_json = json;
}

static void append_field(GString *line, const Field *field)
{
    g_autofree char *text = value_display(field->value);
    if (strpbrk(text, " \"=") == NULL)
        g_string_append_printf(line, " %s=%s", field->name, text);
    else
        g_string_append_printf(line, " %s=\"%s\"", field->name, g_strdelimit(text, "\"", '\''));
}

static void append_json(GString *lines, const char *level, const char *event, const Field *fields)
{
    g_autoptr(Json) object = json_from_fields(FIELDS(
        {"time", as_time(instant_now())}, {"level", as_text(level)}, {"event", as_text(event)}));
    for (const Field *field = fields; field->name != NULL; field++) {
        g_autofree char *valid =
            field->value.kind == VALUE_TEXT ? text_printable(field->value.text) : NULL;
        json_put_present(object, field->name, valid != NULL ? as_text(valid) : field->value);
    }
    g_autofree char *line = json_format(object);
    g_string_append_printf(lines, "%s\n", line);
}

void log_append(GString *lines, const char *level, const char *event, const Field *fields)
{
    if (as_json) {
        append_json(lines, level, event, fields);
        return;
    }
    g_string_append_printf(lines, "%s %s %s", instant_format(instant_now()).text, level, event);
    for (const Field *field = fields; field->name != NULL; field++)
        if (field->value.kind != VALUE_NULL)
            append_field(lines, field);
    g_string_append_c(lines, '\n');
}

void log_flush(GString *lines)
{
    (void)fputs(lines->str, stderr);
    g_string_truncate(lines, 0);
}

void log_line(const char *level, const char *event, const Field *fields)
{
    g_autoptr(GString) line = g_string_new(NULL);
    log_append(line, level, event, fields);
    log_flush(line);
}
