#include "plugin-agent/openmrs/date_zone.h"

#include "common/base/text.h"

bool date_samples_read(DateSamples *samples, Sql *sql, const Layout *layout, GError **error)
{
    samples->timed = g_array_new(FALSE, FALSE, sizeof(Instant));
    g_autoptr(GPtrArray) ids = text_split_list(layout->return_date_ids->str);
    for (guint i = 0; i < ids->len; i++) {
        g_autoptr(SqlRows) rows =
            sql_query(sql,
                      "SELECT value_datetime FROM obs WHERE concept_id = ? AND NOT voided"
                      " AND value_datetime IS NOT NULL ORDER BY obs_id DESC LIMIT 200",
                      VALUES(as_int(g_ascii_strtoll(ids->pdata[i], NULL, 10))), error);
        if (rows == NULL)
            return false;
        while (sql_next(rows)) {
            WrittenTime stored = {0};
            if (!written_time_parse(sql_take_text(rows), &stored, NULL))
                continue;
            samples->count++;
            if (stored.at % DAY != 0)
                g_array_append_val(samples->timed, stored.at);
        }
    }
    return true;
}

bool date_samples_support(const DateSamples *samples, Zone *zone, Zone *clinic_zone)
{
    guint fitting = 0;
    for (guint i = 0; i < samples->timed->len; i++) {
        Instant instant = zone_from_wall(zone, g_array_index(samples->timed, Instant, i));
        fitting += zone_to_wall(clinic_zone, instant) % DAY == 0;
    }
    return 2 * fitting > samples->timed->len;
}

void date_samples_clear(DateSamples *samples)
{
    g_clear_pointer(&samples->timed, g_array_unref);
}
