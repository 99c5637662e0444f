#include "plugin-agent/openmrs/twins.h"

#include "common/base/text.h"
#include "common/protocol/status_group.h"
#include "plugin-agent/openmrs/cell.h"
#include "plugin-agent/openmrs/local_time.h"
#include "plugin-agent/openmrs/noted_times.h"
#include "plugin-agent/openmrs/query.h"

#include <inttypes.h>
#include <string.h>

typedef struct {
    int64_t patient;
    int64_t key;
    char *uuid;
    int64_t day;
    bool is_cancelled;
    int64_t changed_on; /* 0 if that is unknown */
    char *noted_starts; /* all that it has had, by the audit table; or NULL */
} Booking;

/* A site may have tens of thousands, so this holds no more than it must. */
typedef struct {
    int64_t key;
    int32_t due_on;
    int32_t kept_on;
    char uuid[];
} Twin;

struct Twins {
    const Layout *layout;
    const AgentConfig *config;
    Memory memory;
    GArray *bookings;
    GHashTable *found; /* Twins, by the key that each begins with */
};

static int64_t key_of(Module module, int64_t row_id)
{
    return row_id * MODULE_COUNT + module;
}

static int64_t digest_of(const char *uuid, int64_t due_on)
{
    g_autofree char *both = g_strdup_printf("%s %" PRId64, uuid, due_on);
    return digest_number(crypto_hash(both, strlen(both)));
}

static void booking_clear(void *data)
{
    g_free(((Booking *)data)->uuid);
    g_free(((Booking *)data)->noted_starts);
}

Twins *twins_new(const Layout *layout, const AgentConfig *config, Memory memory)
{
    Twins *twins = g_new(Twins, 1);
    *twins = (Twins){layout, config, memory, g_array_new(FALSE, FALSE, sizeof(Booking)),
                     g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL)};
    g_array_set_clear_func(twins->bookings, booking_clear);
    return twins;
}

void twins_free(Twins *twins)
{
    if (twins == NULL)
        return;
    g_array_unref(twins->bookings);
    g_hash_table_unref(twins->found);
    g_free(twins);
}

static char *query_bookings(const Layout *layout, Module module, const char *patients,
                            int64_t since_day)
{
    bool is_newer = module == MODULE_APPOINTMENTS;
    const char *start = query_start_column(module);
    g_autofree char *noted = is_newer ? noted_times_all_starts(layout) : g_strdup("NULL");
    /* OpenMRS moves the forms of a merged record, and leaves its bookings behind. */
    g_autofree char *merged =
        layout_has(layout, "person_merge_log")
            ? g_strdup_printf(" UNION SELECT loser_person_id, winner_person_id FROM"
                              " person_merge_log WHERE winner_person_id IN (%s) AND NOT voided",
                              patients)
            : g_strdup("");
    return g_strdup_printf(
        "SELECT wanted.patient, a.%s, a.uuid, %s, a.status, %s, %s"
        " FROM (SELECT person_id record, person_id patient FROM person WHERE person_id IN (%s)%s)"
        " wanted STRAIGHT_JOIN %s a ON a.patient_id = wanted.record%s"
        " WHERE NOT COALESCE(a.voided, 0) AND COALESCE(TO_DAYS(%s) >= %" PRId64 ", 1)",
        is_newer ? "patient_appointment_id" : "appointment_id", start,
        query_column_if_any(layout, module, "date_changed"), noted, patients, merged,
        query_table(module),
        is_newer ? ""
                 : " JOIN appointmentscheduling_time_slot slot"
                   " ON slot.time_slot_id = a.time_slot_id AND NOT slot.voided",
        start, since_day);
}

static bool read_module(Twins *twins, Sql *sql, Module module, const char *query, GError **error)
{
    g_autoptr(SqlRows) rows = sql_stream(sql, query, NULL, error);
    while (rows != NULL && sql_next(rows)) {
        Booking booking;
        booking.patient = sql_take_int(rows);
        booking.key = key_of(module, sql_take_int(rows));
        booking.uuid = cell_take_uuid(rows);
        booking.day = local_day_take(rows, twins->config);
        booking.is_cancelled = status_group_of(sql_take_text(rows)) == STATUS_CANCELLED;
        booking.changed_on = local_day_take(rows, twins->config);
        booking.noted_starts = cell_take_text(rows);
        if (booking.uuid != NULL)
            g_array_append_val(twins->bookings, booking);
        else
            booking_clear(&booking);
    }
    return rows != NULL && sql_rows_complete(rows, error);
}

bool twins_read_bookings(Twins *twins, Sql *sql, const GPtrArray *dates, GError **error)
{
    g_array_set_size(twins->bookings, 0);
    g_autoptr(GString) patients = g_string_new("0");
    int64_t since_day = G_MAXINT;
    for (guint i = 0; i < dates->len; i++) {
        const ReturnDate *date = dates->pdata[i];
        g_string_append_printf(patients, ",%" PRId64, date->patient);
        since_day = MIN(since_day, date->date.written_on);
    }
    for (Module module = 0; module < MODULE_COUNT && dates->len > 0; module++) {
        if (!layout_has_module(twins->layout, module))
            continue;
        g_autofree char *query = query_bookings(twins->layout, module, patients->str, since_day);
        if (!read_module(twins, sql, module, query, error))
            return false;
    }
    return true;
}

/* A booking that was cancelled or moved away before the form was written is another visit. */
static bool changed_before_form(const Booking *booking, const ReturnDate *date)
{
    return booking->changed_on != 0 && booking->changed_on < date->date.written_on;
}

static bool is_on_its_day(const Booking *booking, const ReturnDate *date)
{
    return booking->day == date->date.due_on &&
           !(booking->is_cancelled && changed_before_form(booking, date));
}

static bool was_on_its_day(const Twins *twins, const Booking *booking, const ReturnDate *date)
{
    int64_t due_on = date->date.due_on;
    return !changed_before_form(booking, date) &&
           (noted_times_include_day(booking->noted_starts, twins->config, due_on) ||
            memory_recall(twins->memory, booking->uuid).twin == digest_of(date->uuid, due_on));
}

/* Where two kinds of care have that day, the booking is on for as long as either date stands. */
static void note_twin(Twins *twins, const Booking *booking, const ReturnDate *date)
{
    const Twin *known = g_hash_table_lookup(twins->found, &booking->key);
    if (known != NULL && (known->kept_on == 0 || date->date.kept_on != 0))
        return;
    size_t size = strlen(date->uuid) + 1;
    Twin *twin = g_malloc(sizeof(Twin) + size);
    twin->key = booking->key;
    twin->due_on = (int32_t)date->date.due_on;
    twin->kept_on = (int32_t)date->date.kept_on;
    memcpy(twin->uuid, date->uuid, size);
    g_hash_table_add(twins->found, twin);
}

bool twins_match(Twins *twins, const ReturnDate *date, bool is_excluded)
{
    const Booking *best = NULL;
    bool has_moved = false;
    int on_its_day = 0;
    for (guint i = 0; i < twins->bookings->len; i++) {
        const Booking *booking = &g_array_index(twins->bookings, Booking, i);
        if (booking->patient != date->patient)
            continue;
        if (!is_on_its_day(booking, date)) {
            has_moved = has_moved || was_on_its_day(twins, booking, date);
            continue;
        }
        on_its_day += !booking->is_cancelled;
        if (best == NULL || best->is_cancelled)
            best = booking;
    }
    /* Of two live bookings on the day, nothing shows which is the twin, so neither is touched. */
    if (best != NULL && on_its_day <= 1 && !is_excluded)
        note_twin(twins, best, date);
    return best != NULL || has_moved;
}

int64_t twins_complete(const Twins *twins, Module module, int64_t row_id, Facts *facts)
{
    int64_t key = key_of(module, row_id);
    const Twin *twin = g_hash_table_lookup(twins->found, &key);
    if (twin == NULL)
        return 0;
    if (facts->replaces_uuid == NULL)
        facts->replaces_uuid = g_strdup(twin->uuid);
    /* Some distributions have copied their return dates as requests, or at a made-up time. */
    StatusGroup group = status_group_of(facts->status);
    Duration time_of_day = zone_to_wall(twins->config->openmrs_zone, facts->start.at) % DAY;
    facts->all_day = group == STATUS_REQUESTED || time_of_day == 0 ||
                     layout_is_made_up_time(twins->layout, time_of_day);
    if (group == STATUS_REQUESTED || (group == STATUS_UPCOMING && twin->kept_on != 0))
        return_date_set_status(facts, twin->kept_on);
    return digest_of(twin->uuid, twin->due_on);
}
