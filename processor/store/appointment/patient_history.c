#include "processor/store/appointment/patient_history.h"

#include "processor/rules/appointment/companions.h"
#include "processor/rules/appointment/visit_time.h"
#include "processor/rules/attendance/other_visits.h"
#include "processor/rules/programme/privacy.h"
#include "processor/rules/replies/reply.h"
#include "processor/store/appointment/appointment_rows.h"
#include "processor/store/database/lookup_key.h"
#include "processor/store/message/message_rows.h"

#include <inttypes.h>

/* Far more than any batch of real patients has. */
#define MOST_NEARBY 2000
#define MOST_VISITS 200 /* of one patient, nearest to today */

static Value patient_key(const Store *store, const Appointment *appointment)
{
    return as_int(
        lookup_key_of_patient(store, appointment->tenant->id, appointment->facts.patient_uuid));
}

GArray *patient_history_messages(Store *store, const Appointment *appointment, GError **error)
{
    return message_rows_select(
        store->sql, "JOIN appointment a ON a.id = m.appointment_id WHERE a.patient_key = ?",
        VALUES(patient_key(store, appointment)), error);
}

GArray *patient_history_group(Store *store, const Appointment *appointment, int64_t group,
                              GError **error)
{
    /* Once its number has been corrected, another visit may still have the old one. */
    g_autoptr(GPtrArray) keys = lookup_keys_of_phone(store, appointment->contact.phone.text);
    return message_rows_select(
        store->sql,
        "JOIN appointment a ON a.id = m.appointment_id AND a.addressee = m.addressee"
        " WHERE m.group_key = ? AND m.appointment_id <> ? AND (? OR COALESCE(a.phone_key, 0) IN "
        "(?))",
        VALUES(as_int(group), as_text(appointment->id.text),
               as_bool(appointment->addressees.current == 0), as_texts(keys)),
        error);
}

GPtrArray *patient_history_combined(Store *store, int64_t group, GError **error)
{
    return sql_query_texts(store->sql,
                           "SELECT appointment_id FROM message WHERE group_key = ? AND reason = ?",
                           VALUES(as_int(group), as_text(reason_name(REASON_COMBINED))), error);
}

bool patient_history_trip_is_on(Store *store, const Appointment *appointment, Instant start,
                                bool *on, GError **error)
{
    *on = companions_are_on_near(appointment, start);
    if (!visit_time_goes_by_day(appointment))
        return true;
    Zone *zone = appointment->tenant->zone;
    Instant next_day = zone_from_wall(zone, calendar_wall_midnight(zone, start) + DAY);
    int64_t programme = lookup_key_of_programme(store, appointment->tenant->id,
                                                privacy_filing(appointment->placement));
    g_autoptr(GPtrArray) ids = sql_query_texts(
        store->sql,
        "SELECT id FROM appointment WHERE patient_key = ? AND id <> ? AND is_on"
        " AND start_at >= ? AND start_at < ? AND programme_key <=> ? LIMIT ?",
        VALUES(patient_key(store, appointment), as_text(appointment->id.text), as_time(start),
               as_time(next_day), as_int_or_null(programme), as_int(MOST_VISITS)),
        error);
    g_autoptr(GPtrArray) rows = ids != NULL ? appointment_rows_read(store, ids, "", error) : NULL;
    *on = false;
    for (guint i = 0; rows != NULL && i < rows->len; i++)
        *on |=
            companions_meet_alike(appointment, ((LoadedAppointment *)rows->pdata[i])->appointment);
    return rows != NULL;
}

GPtrArray *patient_history_reminded(Store *store, const char *phone, const char *sender,
                                    Instant now, GError **error)
{
    g_autoptr(GPtrArray) keys = lookup_keys_of_phone(store, phone);
    /* A message about a day alone has midnight as its wall, and can be answered all that day. */
    return sql_query_texts(
        store->sql,
        "SELECT DISTINCT a.id FROM attempt t JOIN appointment a ON a.id = t.appointment_id"
        " JOIN message m ON m.id = t.message_id WHERE t.phone_key IN (?) AND t.sender = ?"
        " AND (COALESCE(t.outcome, 'unknown') IN ('accepted', 'unknown') OR t.receipt > 0)"
        " AND (a.start_at > ? OR m.start_at > ? - IF(m.wall % ? = 0, ?, 0))",
        VALUES(as_texts(keys), as_text(sender), as_int(now - REPLY_LINGER), as_int(now),
               as_int(DAY), as_int(DAY)),
        error);
}

GPtrArray *patient_history_nearby(Store *store, const GPtrArray *appointments, GError **error)
{
    g_autoptr(GPtrArray) keys = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) ids = g_ptr_array_new();
    Period period = {.from = INSTANT_MAX};
    for (guint i = 0; i < appointments->len; i++) {
        Appointment *appointment = appointments->pdata[i];
        Instant start = appointment_start(appointment);
        g_ptr_array_add(ids, appointment->id.text);
        if (appointment->facts.patient_uuid == NULL || start == NEVER ||
            !companions_matter(appointment))
            continue;
        g_ptr_array_add(keys, g_strdup_printf("%" PRId64, patient_key(store, appointment).number));
        Duration range = companions_range(appointment);
        period = (Period){MIN(period.from, start - range), MAX(period.until, start + range)};
    }
    if (keys->len == 0)
        return g_ptr_array_new();
    return sql_query_texts(store->sql,
                           "SELECT id FROM appointment FORCE INDEX (by_patient) WHERE patient_key "
                           "IN (?) AND start_at BETWEEN ? AND ? AND id NOT IN (?) LIMIT ?",
                           VALUES(as_texts(keys), as_int(period.from), as_int(period.until),
                                  as_texts(ids), as_int(MOST_NEARBY)),
                           error);
}

GPtrArray *patient_history_others(Store *store, const GPtrArray *appointments, Instant now,
                                  GError **error)
{
    g_autoptr(GPtrArray) keys = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) ids = g_ptr_array_new();
    for (guint i = 0; i < appointments->len; i++) {
        Appointment *appointment = appointments->pdata[i];
        g_ptr_array_add(ids, appointment->id.text);
        if (appointment->facts.patient_uuid != NULL && other_visits_matter(appointment, now))
            g_ptr_array_add(keys,
                            g_strdup_printf("%" PRId64, patient_key(store, appointment).number));
    }
    if (keys->len == 0)
        return g_ptr_array_new();
    /* A limit for each patient, so that one with a test's thousands hides no other's rebooking. */
    return sql_query_texts(store->sql,
                           "SELECT id FROM (SELECT id, ROW_NUMBER() OVER (PARTITION BY patient_key "
                           "ORDER BY ABS(start_at - ?)) AS place"
                           " FROM appointment FORCE INDEX (by_patient) WHERE patient_key IN (?) "
                           "AND start_at IS NOT NULL AND id NOT IN (?))"
                           " nearest WHERE place <= ?",
                           VALUES(as_time(now), as_texts(keys), as_texts(ids), as_int(MOST_VISITS)),
                           error);
}

GPtrArray *patient_history_series(Store *store, const GPtrArray *message_ids, Instant now,
                                  GError **error)
{
    g_autoptr(GPtrArray) kinds = g_ptr_array_new();
    for (MessageKind kind = 0; kind < KIND_COUNT; kind++)
        if (kind_traits(kind)->says_more != NULL)
            g_ptr_array_add(kinds, (char *)kind_name(kind));
    return sql_query_texts(
        store->sql,
        "SELECT id FROM (SELECT id, ROW_NUMBER() OVER (PARTITION BY patient_key"
        " ORDER BY start_at) AS place FROM (SELECT DISTINCT patient_key AS wanted"
        " FROM message m FORCE INDEX (PRIMARY) STRAIGHT_JOIN appointment a"
        " ON a.id = m.appointment_id WHERE m.id IN (?) AND m.kind IN (?)) noticed"
        " STRAIGHT_JOIN appointment FORCE INDEX (by_patient) ON patient_key = wanted"
        " WHERE start_at > ?) coming WHERE place <= ?",
        VALUES(as_texts(message_ids), as_texts(kinds), as_time(now), as_int(MOST_VISITS)), error);
}

GPtrArray *patient_history_namesakes(Store *store, const GPtrArray *appointment_ids, GError **error)
{
    return sql_query_texts(
        store->sql,
        "SELECT b.id FROM (SELECT phone_key, tenant_id, min(patient_key) AS patient,"
        " max(patient_key) AS last_patient, min(start_at) AS first, max(start_at) AS last"
        " FROM appointment FORCE INDEX (PRIMARY) WHERE id IN (?) AND patient_key IS NOT NULL"
        " GROUP BY phone_key, tenant_id) a"
        " STRAIGHT_JOIN appointment b FORCE INDEX (by_phone_and_patient)"
        " ON b.phone_key = a.phone_key AND b.tenant_id = a.tenant_id"
        " AND (b.patient_key <> patient OR b.patient_key <> last_patient)"
        " WHERE b.start_at BETWEEN first - ? AND last + ? LIMIT ?",
        VALUES(as_texts(appointment_ids), as_int(DAY), as_int(DAY), as_int(MOST_NEARBY)), error);
}
