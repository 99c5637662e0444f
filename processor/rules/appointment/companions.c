#include "processor/rules/appointment/companions.h"

#include "common/base/text.h"
#include "processor/rules/appointment/eligibility.h"
#include "processor/rules/appointment/visit_time.h"

/* A trip begins where the one before ends, so that can depend on the rest of the day. */
#define TRIP_RANGE (12 * HOUR)

Duration companions_range(const Appointment *appointment)
{
    return visit_time_goes_by_day(appointment) ? DAY : TRIP_RANGE;
}

/* One that has begun still counts, or its end would look to the rest like a change of time. */
static bool is_part_of_trip(Reason why_off)
{
    return why_off == REASON_NONE || why_off == REASON_CHECKED_IN || why_off == REASON_COMPLETED ||
           why_off == REASON_MISSED;
}

bool companions_meet_alike(const Appointment *one, const Appointment *other)
{
    return visit_time_is_remote(one) == visit_time_is_remote(other) &&
           (!visit_time_is_remote(one) ||
            text_equal(one->facts.video_link, other->facts.video_link));
}

/* A visit with no time must not lend its stored one to a visit that has a real one. */
static bool may_accompany(const Appointment *one, const Appointment *other)
{
    return one != other && one->tenant == other->tenant && one->rules == other->rules &&
           (visit_time_goes_by_day(one) || !visit_time_is_day_only(other)) &&
           companions_meet_alike(one, other) &&
           one->placement.awaits_mapping == other->placement.awaits_mapping &&
           text_equal(one->facts.location, other->facts.location);
}

static void add_by_patient(GHashTable *by_patient, const GPtrArray *appointments)
{
    for (guint i = 0; i < appointments->len; i++) {
        Appointment *appointment = appointments->pdata[i];
        char *patient = appointment->facts.patient_uuid;
        if (patient == NULL || appointment->facts.time_in_doubt ||
            !is_part_of_trip(eligibility_of_appointment(appointment)))
            continue;
        if (!g_hash_table_contains(by_patient, patient))
            g_hash_table_insert(by_patient, patient, g_ptr_array_new());
        g_ptr_array_add(g_hash_table_lookup(by_patient, patient), appointment);
    }
}

static int by_start(const void *a, const void *b)
{
    Instant first = ((const Companion *)a)->start;
    Instant second = ((const Companion *)b)->start;
    return (first > second) - (first < second);
}

static void choose_companions(Appointment *appointment, const GPtrArray *visits)
{
    Instant start = appointment_start(appointment);
    for (guint i = 0; i < visits->len; i++) {
        const Appointment *other = visits->pdata[i];
        if (!may_accompany(appointment, other))
            continue;
        const Companion companion = {other->id, appointment_start(other),
                                     eligibility_of_appointment(other) == REASON_NONE};
        if (ABS(companion.start - start) <= companions_range(appointment))
            g_array_append_val(appointment->companions, companion);
    }
    g_array_sort(appointment->companions, by_start);
}

/* A visit that goes by the day has one message for the day already. */
bool companions_matter(const Appointment *appointment)
{
    return !visit_time_goes_by_day(appointment) ||
           appointment_last_event(appointment) == EVENT_VOIDED;
}

void companions_find(const GPtrArray *appointments, const GPtrArray *others)
{
    g_autoptr(GHashTable) by_patient =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    add_by_patient(by_patient, appointments);
    add_by_patient(by_patient, others);
    for (guint i = 0; i < appointments->len; i++) {
        Appointment *appointment = appointments->pdata[i];
        const char *patient = appointment->facts.patient_uuid;
        const GPtrArray *visits = patient != NULL ? g_hash_table_lookup(by_patient, patient) : NULL;
        g_array_set_size(appointment->companions, 0);
        if (visits != NULL && companions_matter(appointment))
            choose_companions(appointment, visits);
    }
}

Instant companions_first_start(const Appointment *appointment)
{
    Instant start = appointment_start(appointment);
    Instant first = NEVER;
    for (guint i = 0; i < appointment->companions->len; i++) {
        Instant other = g_array_index(appointment->companions, Companion, i).start;
        if (other < start && other > first + TRIP_LENGTH)
            first = other;
    }
    bool joins = start <= first + TRIP_LENGTH && first != NEVER &&
                 is_part_of_trip(eligibility_of_appointment(appointment));
    return joins ? first : start;
}

bool companions_are_on_near(const Appointment *appointment, Instant start)
{
    Duration length = visit_time_goes_by_day(appointment) ? DAY - 1 : TRIP_LENGTH;
    for (guint i = 0; i < appointment->companions->len; i++) {
        const Companion *companion = &g_array_index(appointment->companions, Companion, i);
        if (companion->is_on && companion->start >= start && companion->start - start <= length)
            return true;
    }
    return false;
}
