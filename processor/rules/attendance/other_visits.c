#include "processor/rules/attendance/other_visits.h"

#include "common/base/text.h"
#include "common/protocol/care_name.h"
#include "processor/rules/appointment/booking.h"
#include "processor/rules/appointment/eligibility.h"
#include "processor/rules/attendance/attendance.h"
#include "processor/rules/attendance/follow_up.h"
#include "processor/rules/programme/mapping.h"

#include <string.h>

bool other_visits_matter(const Appointment *appointment, Instant now)
{
    Instant start = appointment_start(appointment);
    Attendance alone = attendance_of(appointment, now);
    return appointment->retention_stage == RETAIN_ALL && start != NEVER && start <= now &&
           alone != ATTENDANCE_NONE && alone != ATTENDANCE_CANCELLED && alone != ATTENDANCE_CAME;
}

static bool is_same_care(const Appointment *one, const Appointment *other)
{
    if (one->placement.programme != NULL && one->placement.programme == other->placement.programme)
        return true;
    /* A form and the service that it leads to are two rows in OpenMRS, and may be mapped to none.
     */
    if (facts_kind_is(&one->facts, RETURN_DATE) != facts_kind_is(&other->facts, RETURN_DATE))
        return one->placement.programme == other->placement.programme &&
               one->placement.awaits_mapping == other->placement.awaits_mapping &&
               care_names_agree(one->facts.service, other->facts.service);
    if (one->facts.service_uuid != NULL && other->facts.service_uuid != NULL)
        return text_alike(one->facts.service_uuid, other->facts.service_uuid);
    g_autofree char *name = mapping_fold(one->facts.service);
    g_autofree char *other_name = mapping_fold(other->facts.service);
    return text_equal(name, other_name);
}

static bool is_booking(const Appointment *appointment)
{
    Reason why_off = eligibility_of_appointment(appointment);
    return !reason_is(why_off, CLASS_NO_VISIT) && why_off != REASON_CANCELLED &&
           appointment_start(appointment) != NEVER;
}

static void weigh_arrival(Appointment *appointment, const Appointment *other, Instant today)
{
    Evidence *evidence = &appointment->evidence;
    Instant arrived_on = attendance_arrived_on(other);
    if (arrived_on == NEVER || arrived_on < attendance_day(appointment) || arrived_on > today ||
        (attendance_counts_own_care(appointment) && !is_same_care(appointment, other)))
        return;
    if (evidence->came_on == NEVER || arrived_on < evidence->came_on)
        evidence->came_on = arrived_on;
}

/* "We have not seen you" must not reach a patient who has just come to the next of a series. */
static void hold_steps_during(Appointment *appointment, const Appointment *later)
{
    Instant day = attendance_day(later);
    Instant from = zone_from_wall(appointment->tenant->zone, day);
    Instant until = follow_up_paper_in_at(appointment, day);
    Instant *waits = appointment->evidence.step_waits_until;
    for (int step = 0; step < appointment->rules->follow_up.count; step++) {
        Instant due_at = follow_up_step_at(appointment, step);
        /* A step waits only once, or a patient who is due every day would never get it. */
        if (waits[step] == NEVER && from <= due_at && due_at < until)
            waits[step] = until;
    }
}

static void weigh_others(Appointment *appointment, const GPtrArray *visits, Instant now)
{
    Evidence *evidence = &appointment->evidence;
    Instant day = attendance_day(appointment);
    Instant today = calendar_wall_midnight(appointment->tenant->zone, now);
    for (guint i = 0; day <= today && i < visits->len; i++) {
        const Appointment *other = visits->pdata[i];
        Instant other_day = attendance_day(other);
        if (other == appointment || other_day < day)
            continue;
        weigh_arrival(appointment, other, today);
        if (other_day == day || !is_same_care(appointment, other))
            continue;
        evidence->is_rebooked |= booking_makes_up_for(other, appointment);
        if (eligibility_of_appointment(other) != REASON_NONE)
            continue;
        hold_steps_during(appointment, other);
        if (evidence->next_day == NEVER && other_day >= today)
            evidence->next_day = other_day;
    }
}

static void note_texts(const Appointment *texted, const GPtrArray *visits)
{
    Instant latest = NEVER;
    for (guint i = 0; i < texted->messages->len; i++) {
        const Message *message = texted->messages->pdata[i];
        if (message->kind == KIND_MISSED && message_was_told(message))
            latest = MAX(latest, message->attempted_at);
    }
    for (guint i = 0; i < visits->len; i++) {
        Appointment *other = visits->pdata[i];
        if (other != texted)
            other->evidence.followed_up_at = MAX(other->evidence.followed_up_at, latest);
    }
}

static bool could_lead(const Appointment *appointment, Instant now)
{
    return follow_up_has_ladder(appointment) && !appointment->rules->is_silent_arm &&
           attendance_of(appointment, now) == ATTENDANCE_MISSED &&
           follow_up_why_ended(appointment) == REASON_NONE &&
           eligibility_of_patient(appointment) == REASON_NONE;
}

/* A visit that falls due while an earlier one's ladder runs has none of its own. */
static void choose_ladders(const GPtrArray *visits, Instant now)
{
    Instant covered_until = NEVER;
    for (guint i = 0; i < visits->len; i++) {
        Appointment *visit = visits->pdata[i];
        visit->evidence.has_other_ladder = appointment_start(visit) < covered_until;
        if (!visit->evidence.has_other_ladder && could_lead(visit, now))
            covered_until = follow_up_step_at(visit, visit->rules->follow_up.count - 1);
    }
}

static int by_start(const void *a, const void *b)
{
    const Appointment *first = *(Appointment *const *)a;
    const Appointment *second = *(Appointment *const *)b;
    Duration lead = appointment_start(first) - appointment_start(second);
    return lead != 0 ? (lead > 0) - (lead < 0) : strcmp(first->id.text, second->id.text);
}

static void weigh_patient(void *patient G_GNUC_UNUSED, void *data, void *now)
{
    GPtrArray *visits = data;
    g_ptr_array_sort(visits, by_start);
    for (guint i = 0; i < visits->len; i++) {
        weigh_others(visits->pdata[i], visits, *(Instant *)now);
        note_texts(visits->pdata[i], visits);
    }
    choose_ladders(visits, *(Instant *)now);
}

void other_visits_weigh(const GPtrArray *appointments, Instant now)
{
    g_autoptr(GHashTable) by_patient =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < appointments->len; i++) {
        Appointment *appointment = appointments->pdata[i];
        if (appointment->facts.patient_uuid == NULL || !is_booking(appointment))
            continue;
        g_autofree char *patient =
            g_strconcat(appointment->tenant->id, " ", appointment->facts.patient_uuid, NULL);
        if (!g_hash_table_contains(by_patient, patient))
            g_hash_table_insert(by_patient, g_strdup(patient), g_ptr_array_new());
        g_ptr_array_add(g_hash_table_lookup(by_patient, patient), appointment);
    }
    g_hash_table_foreach(by_patient, weigh_patient, &now);
}
