#include "plugin-agent/openmrs/audit.h"

#include "common/base/json.h"

#include <string.h>

#define WIDEST_OFFSET (14 * HOUR)

static const char NEWEST_NOTES[] =
    "SELECT a.start_date_time, n.notes, n.appointment_id FROM (SELECT * FROM"
    " patient_appointment_audit WHERE notes LIKE '{%' ORDER BY patient_appointment_audit_id DESC"
    " LIMIT 100) n JOIN patient_appointment a ON a.patient_appointment_id = n.appointment_id"
    " WHERE a.start_date_time IS NOT NULL ORDER BY n.patient_appointment_audit_id DESC";

static bool take_sample(SqlRows *rows, ZoneSample *sample)
{
    WrittenTime stored = {0};
    WrittenTime noted = {0};
    const char *start = sql_take_text(rows);
    const char *notes = sql_take_text(rows);
    g_autoptr(Json) note = json_parse(notes, strlen(notes), NULL);
    if (!written_time_parse(start, &stored, NULL) ||
        !json_read_time(note, "startDateTime", &noted, NULL))
        return false;
    /* The note has milliseconds that the column cut or rounded. Offsets are whole quarter hours. */
    Duration quarter = 15 * MINUTE;
    Duration difference = stored.at - noted.at + WIDEST_OFFSET + SECOND;
    *sample = (ZoneSample){stored.at, stored.at - (difference / quarter * quarter - WIDEST_OFFSET)};
    return difference >= 0 && difference <= 2 * (WIDEST_OFFSET + SECOND) &&
           difference % quarter <= 2 * SECOND;
}

GArray *audit_read_samples(Sql *sql, GError **error)
{
    g_autoptr(GError) failure = NULL;
    g_autoptr(SqlRows) rows = sql_query(sql, NEWEST_NOTES, NULL, &failure);
    if (rows == NULL && error_is(failure, ERROR_UNAVAILABLE)) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return NULL;
    }
    GArray *samples = g_array_new(FALSE, FALSE, sizeof(ZoneSample));
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    while (rows != NULL && sql_next(rows)) {
        ZoneSample sample;
        bool usable = take_sample(rows, &sample);
        bool newest = g_hash_table_add(seen, g_strdup(sql_take_text(rows)));
        if (usable && newest)
            g_array_append_val(samples, sample);
    }
    return samples;
}

bool audit_supports(const GArray *samples, Zone *zone)
{
    guint fitting = 0;
    for (guint i = 0; i < samples->len; i++) {
        ZoneSample sample = g_array_index(samples, ZoneSample, i);
        fitting += zone_to_wall(zone, sample.instant) == sample.wall;
    }
    return 2 * fitting > samples->len;
}

static Duration offset_of(const GArray *samples, guint index)
{
    ZoneSample sample = g_array_index(samples, ZoneSample, index);
    return sample.wall - sample.instant;
}

Duration audit_usual_offset(const GArray *samples)
{
    guint usual = 0;
    guint most = 0;
    for (guint i = 0; i < samples->len; i++) {
        guint count = 0;
        for (guint j = 0; j < samples->len; j++)
            count += offset_of(samples, i) == offset_of(samples, j);
        usual = count > most ? i : usual;
        most = MAX(most, count);
    }
    return offset_of(samples, usual);
}
