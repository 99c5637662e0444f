#include "plugin-agent/openmrs/cell.h"

#include "common/base/text.h"
#include "common/protocol/facts.h"

/* Longer than any of these columns, and short enough that no event can pass its size limit. */
#define LONGEST_TEXT 4096

char *cell_take_text(SqlRows *rows)
{
    const char *raw = sql_take_text(rows);
    if (raw == NULL)
        return NULL;

    g_autofree char *valid = g_utf8_make_valid(raw, (gssize)strnlen(raw, LONGEST_TEXT));
    return text_trimmed(valid);
}

/* A zero date, or any other that cannot be, counts as none. */
WrittenTime cell_take_time(SqlRows *rows, Zone *zone)
{
    const char *raw = sql_take_text(rows);
    WrittenTime wall = {0};
    if (raw == NULL || !written_time_parse(raw, &wall, NULL))
        return (WrittenTime){0};
    Instant at = zone_resolve(zone, wall);
    return (WrittenTime){.at = at > 0 && at <= INSTANT_MAX ? at : NEVER};
}

char *cell_take_uuid(SqlRows *rows)
{
    g_autofree char *uuid = cell_take_text(rows);
    /* Looking up anything but ASCII in a latin1 column could fail the whole read. */
    return uuid_check("", uuid, NULL) && g_str_is_ascii(uuid) ? g_steal_pointer(&uuid) : NULL;
}
