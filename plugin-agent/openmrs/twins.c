#include "plugin-agent/openmrs/twins.h"

#include "common/base/text.h"
#include "common/protocol/care_name.h"
#include "plugin-agent/openmrs/cell.h"
#include "plugin-agent/openmrs/exclusions.h"
#include "plugin-agent/openmrs/local_time.h"
#include "plugin-agent/openmrs/noted_times.h"
#include "plugin-agent/openmrs/query.h"
#include "plugin-agent/openmrs/twin_rule.h"

#include <inttypes.h>
#include <string.h>

typedef struct {
    int64_t patient;
    int64_t key;
    char *uuid;
    int64_t day;
    bool has_no_time;
    bool is_excluded;
    StatusGroup status;
    char *service;
    int64_t booked_on; /* these two are 0 if they are unknown */
    int64_t changed_on;
    char *noted_starts; /* all that it has had, by the audit table; or NULL */
} Booking;

/* A site may have tens of thousands, so this holds no more than it must. */
typedef struct {
    int64_t key;
    int32_t due_on;
    bool gives_way;
    char uuid[];
} Twin;

struct Twins {
    const Layout *layout;
    const AgentConfig *config;
    const GPtrArray *exclusions;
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
    return digest_of_text(both);
}

static void booking_clear(void *data)
{
    g_free(((Booking *)data)->uuid);
    g_free(((Booking *)data)->service);
    g_free(((Booking *)data)->noted_starts);
}

Twins *twins_new(const Layout *layout, const AgentConfig *config, const GPtrArray *exclusions,
                 Memory memory)
{
    Twins *twins = g_new(Twins, 1);
    *twins = (Twins){layout,
                     config,
                     exclusions,
                     memory,
                     g_array_new(FALSE, FALSE, sizeof(Booking)),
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

static const char *const JOINS[MODULE_COUNT] = {
    [MODULE_APPOINTMENTS] =
        "LEFT JOIN appointment_service s ON s.appointment_service_id = a.appointment_service_id",
    [MODULE_SCHEDULING] = "JOIN appointmentscheduling_time_slot slot"
                          " ON slot.time_slot_id = a.time_slot_id AND NOT slot.voided"
                          " LEFT JOIN appointmentscheduling_appointment_type s"
                          " ON s.appointment_type_id = a.appointment_type_id",
};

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
        "SELECT wanted.patient, a.%s, a.uuid, %s, a.status, s.name, s.uuid, %s, %s, %s"
        " FROM (SELECT person_id record, person_id patient FROM person WHERE person_id IN (%s)%s)"
        " wanted STRAIGHT_JOIN %s a ON a.patient_id = wanted.record %s"
        " WHERE NOT COALESCE(a.voided, 0) AND COALESCE(TO_DAYS(%s) >= %" PRId64 ", 1)",
        is_newer ? "patient_appointment_id" : "appointment_id", start,
        query_column_if_any(layout, module, "date_created"),
        query_column_if_any(layout, module, "date_changed"), noted, patients, merged,
        query_table(module), JOINS[module], start, since_day);
}

static Booking take_booking(const Twins *twins, SqlRows *rows, Module module)
{
    const AgentConfig *config = twins->config;
    Booking booking;
    booking.patient = sql_take_int(rows);
    booking.key = key_of(module, sql_take_int(rows));
    booking.uuid = cell_take_uuid(rows);
    Instant start = cell_take_time(rows, config->openmrs_zone).at;
    booking.day = start != NEVER ? local_day_number(config, start) : 0;
    booking.has_no_time = local_time_is_made_up(config, twins->layout, start) ||
                          (start != NEVER && start == local_day_start(config, booking.day));
    booking.status = status_group_of(sql_take_text(rows));
    booking.service = cell_take_text(rows);
    g_autofree char *service_uuid = cell_take_text(rows);
    booking.is_excluded =
        exclusions_cover(twins->exclusions, EXCLUDE_SERVICES, booking.service, service_uuid);
    booking.booked_on = local_day_take(rows, config);
    booking.changed_on = local_day_take(rows, config);
    booking.noted_starts = cell_take_text(rows);
    return booking;
}

static bool read_module(Twins *twins, Sql *sql, Module module, const char *query, GError **error)
{
    g_autoptr(SqlRows) rows = sql_stream(sql, query, NULL, error);
    while (rows != NULL && sql_next(rows)) {
        Booking booking = take_booking(twins, rows, module);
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

/* A copy of a date has no true time. A booking that the form led to was made on the form's day. */
static bool is_same_care(const Booking *booking, const ReturnDate *date)
{
    return booking->has_no_time || booking->booked_on == date->date.written_on ||
           care_names_agree(booking->service, date->type.name) ||
           care_names_agree(booking->service, date->form.name);
}

static Twinship judge(const Twins *twins, const Booking *booking, const ReturnDate *date)
{
    int64_t due_on = date->date.due_on;
    bool is_remembered =
        memory_recall(twins->memory, booking->uuid).twin == digest_of(date->uuid, due_on);
    const TwinEvidence evidence = {
        .day = booking->day,
        .status = booking->status,
        .is_excluded = booking->is_excluded,
        .is_same_care = is_remembered || is_same_care(booking, date),
        .was_on_its_day =
            is_remembered || noted_times_include_day(booking->noted_starts, twins->config, due_on),
        .is_on_former_day = return_date_was_on(date, booking->day),
        .changed_before_form =
            booking->changed_on != 0 && booking->changed_on < date->date.written_on,
    };
    return twin_rule(&evidence, &date->date);
}

/* Where a booking is the twin of two dates, it stays for as long as it stands for either. */
static void note_twin(Twins *twins, const Booking *booking, const ReturnDate *date, bool gives_way)
{
    const Twin *known = g_hash_table_lookup(twins->found, &booking->key);
    if (known != NULL && (gives_way || !known->gives_way))
        return;
    size_t size = strlen(date->uuid) + 1;
    Twin *twin = g_malloc(sizeof(Twin) + size);
    twin->key = booking->key;
    twin->due_on = (int32_t)date->date.due_on;
    twin->gives_way = gives_way;
    memcpy(twin->uuid, date->uuid, size);
    g_hash_table_add(twins->found, twin);
}

bool twins_hide_date(Twins *twins, ReturnDate *date)
{
    bool is_hidden = false;
    for (guint i = 0; i < twins->bookings->len; i++) {
        const Booking *booking = &g_array_index(twins->bookings, Booking, i);
        Twinship twinship =
            booking->patient == date->patient ? judge(twins, booking, date) : TWIN_NONE;
        is_hidden = is_hidden || twinship == TWIN_SAME_TRIP || twinship == TWIN_BOOKING_STANDS;
        if (twinship == TWIN_DATE_STANDS)
            text_replace(&date->replaces_uuid, booking->uuid);
        if (twinship == TWIN_DATE_STANDS || twinship == TWIN_BOOKING_STANDS)
            note_twin(twins, booking, date, twinship == TWIN_DATE_STANDS);
    }
    return is_hidden;
}

void twins_apply(const Twins *twins, SeenAppointment *booking)
{
    int64_t key = key_of(booking->module, booking->row_id);
    const Twin *twin = g_hash_table_lookup(twins->found, &key);
    if (twin == NULL)
        return;
    booking->voided = booking->voided || twin->gives_way;
    booking->to_remember.twin = digest_of(twin->uuid, twin->due_on);
    /* One that has moved may be read in another pass than its date, and must not differ by that. */
    bool is_on_its_day = local_day_number(twins->config, booking->facts.start.at) == twin->due_on;
    if (is_on_its_day && !twin->gives_way && booking->facts.replaces_uuid == NULL)
        booking->facts.replaces_uuid = g_strdup(twin->uuid);
}
