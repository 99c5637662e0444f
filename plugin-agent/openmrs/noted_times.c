#include "plugin-agent/openmrs/noted_times.h"

#include "common/base/text.h"
#include "plugin-agent/openmrs/local_time.h"

#define WIDEST_OFFSET (14 * HOUR)
#define QUARTER_HOUR (15 * MINUTE)

/* MySQL 5.5 has no JSON functions. This is what stands in the next quotes after the name. */
#define NOTED(name)                                                     \
    "SUBSTRING_INDEX(SUBSTRING_INDEX(SUBSTRING_INDEX(h.notes, '\"" name \
    "\"', -1), '\"', 2), '\"', -1)"
#define FROM_NOTES                                                                        \
    " FROM patient_appointment_audit h WHERE h.appointment_id = a.patient_appointment_id" \
    " AND h.notes LIKE '{%'"

static char *if_audited(const Layout *layout, const char *expression)
{
    return g_strdup(layout_has_columns(layout, "patient_appointment_audit",
                                       "patient_appointment_audit_id,appointment_id,notes")
                        ? expression
                        : "NULL");
}

char *noted_times_all_starts(const Layout *layout)
{
    return if_audited(layout,
                      "(SELECT GROUP_CONCAT(DISTINCT " NOTED("startDateTime") ")" FROM_NOTES ")");
}

char *noted_times_newest(const Layout *layout)
{
    return if_audited(
        layout,
        "(SELECT CONCAT_WS(',', h.patient_appointment_audit_id, " NOTED("startDateTime") ", " NOTED(
            "endDateTime") ")" FROM_NOTES
                           " ORDER BY h.patient_appointment_audit_id + 0 DESC LIMIT 1)");
}

static Instant parse_noted(const char *text)
{
    WrittenTime time = {0};
    return text != NULL && written_time_parse(text, &time, NULL) ? time.at : NEVER;
}

bool noted_times_include_day(const char *starts, const AgentConfig *config, int64_t day)
{
    g_autoptr(GPtrArray) each = text_split_list(starts);
    for (guint i = 0; i < each->len; i++)
        if (local_day_number(config, parse_noted(each->pdata[i])) == day)
            return true;
    return false;
}

/* The note has milliseconds that the column cut or rounded, so this is to the nearest minute. */
static Duration shift_of(Zone *zone, Instant stored, Instant noted)
{
    Duration shift = zone_to_wall(zone, stored) - zone_to_wall(zone, noted);
    return (shift + (shift < 0 ? -MINUTE : MINUTE) / 2) / MINUTE * MINUTE;
}

int64_t noted_times_judge(const char *newest, const AgentConfig *config, Memory memory,
                          const char *uuid, Facts *facts)
{
    Zone *zone = config->openmrs_zone;
    g_auto(GStrv) parts = g_strsplit(newest != NULL ? newest : "", ",", 3);
    if (g_strv_length(parts) != 3 || parse_noted(parts[1]) == NEVER || facts->start.at == NEVER)
        return 0;
    Duration shift = shift_of(zone, facts->start.at, parse_noted(parts[1]));
    g_autofree char *note = g_strconcat(parts[0], " ", zone_name(zone), NULL);
    int64_t digest = digest_of_text(note);
    if (shift == 0)
        return digest;
    /* Another zone shifts the start and the end alike, and by whole quarter hours. */
    Instant noted_end = parse_noted(parts[2]);
    bool end_differs = noted_end != NEVER && facts->end.at != NEVER &&
                       shift_of(zone, facts->end.at, noted_end) != shift;
    facts->time_in_doubt = shift % QUARTER_HOUR == 0 && ABS(shift) <= WIDEST_OFFSET &&
                           !end_differs && memory_recall(memory, uuid).agreed_note != digest;
    return 0;
}
