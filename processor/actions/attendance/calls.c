#include "processor/actions/attendance/calls.h"

#include "common/base/text.h"
#include "processor/rules/attendance/follow_up.h"
#include "processor/rules/plan/plan.h"
#include "processor/store/access/audit.h"
#include "processor/store/appointment/appointments.h"
#include "processor/store/appointment/patient_visits.h"

static bool read_report(const CallReport *report, const Appointment *appointment, PhoneCall *call,
                        GError **error)
{
    if (appointment->retention_stage != RETAIN_ALL || appointment->forgotten)
        return fail(error, ERROR_INVALID,
                    "that patient's details are erased, so no call can be kept");
    if (report->on != NULL && !calendar_parse_date(report->on, &call->day, error))
        return fail_within(error, "on: ");
    if (report->note != NULL) {
        g_autofree char *one_line = text_printable(report->note);
        call->note = text_trimmed(one_line);
    }
    call->start = appointment_start(appointment);
    call->phone = g_strdup(text_or_null(appointment->contact.phone.text));
    return call_outcome_parse(report->outcome, &call->outcome, error) &&
           phone_call_check(call, calendar_wall_midnight(appointment->tenant->zone, call->at),
                            error);
}

/*
 * A patient is sought once, for all that they have missed, and a death or a wrong number holds for
 * coming visits too. The note stays behind, since others may see those visits and not this one.
 */
static void pass_on(const PhoneCall *call, Appointment *other)
{
    Instant start = appointment_start(other);
    const PhoneCall *last = calls_last(other->calls);
    bool bears_on_texts =
        phone_call_traits(call->outcome)->bars_texts != REASON_NONE ||
        (last != NULL && phone_call_traits(last->outcome)->bars_texts != REASON_NONE);
    bool is_past = start <= call->at;
    PhoneCall copy = *call;
    copy.start = is_past ? start : NEVER;
    copy.by = NULL;
    copy.note = NULL;
    if (is_past || bears_on_texts)
        calls_add(other->calls, &copy);
}

static void plan_again(Appointment *visit)
{
    visit->changed = true;
    plan_messages(visit, (Occasion){.now = instant_now(), .after_change = true});
}

bool record_call(Store *store, const char *tenant_id, const Hidden *hidden,
                 const CallReport *report, Instant *hidden_until, GError **error)
{
    const char *uuid = report->appointment_uuid;
    Appointment *appointment = NULL;
    g_autoptr(Appointments) visits =
        patient_visits_lock(store, (NamedVisit){tenant_id, uuid, hidden}, &appointment, error);
    if (visits == NULL)
        return false;
    g_autoptr(PhoneCall) call = g_new0(PhoneCall, 1);
    *call = (PhoneCall){.at = instant_now(), .by = audit_actor(store)};
    if (!read_report(report, appointment, call, error))
        return false;
    bool is_new = calls_add(appointment->calls, call);
    *hidden_until = follow_up_hidden_until(appointment);

    const GPtrArray *all = appointments_all(visits);
    for (guint i = 0; is_new && i < all->len; i++) {
        Appointment *visit = all->pdata[i];
        if (visit != appointment)
            pass_on(call, visit);
        plan_again(visit);
    }
    return !is_new ||
           (appointments_save(visits, error) && audit_add(store, "call", tenant_id, uuid, error));
}

bool record_call_undo(Store *store, NamedVisit named, GError **error)
{
    Appointment *appointment = NULL;
    g_autoptr(Appointments) visits = patient_visits_lock(store, named, &appointment, error);
    if (visits == NULL)
        return false;
    const PhoneCall *last = calls_last(appointment->calls);
    g_autofree char *actor = audit_actor(store);
    if (last == NULL || !text_equal(last->by, actor))
        return fail(error, ERROR_INVALID,
                    "the last call is not yours; record another, which overrules it");
    Instant at = last->at;
    const GPtrArray *all = appointments_all(visits);
    for (guint i = 0; i < all->len; i++) {
        Appointment *visit = all->pdata[i];
        const PhoneCall *copy = calls_last(visit->calls);
        if (copy != NULL && copy->at == at)
            g_ptr_array_remove_index(visit->calls, visit->calls->len - 1);
        plan_again(visit);
    }
    return appointments_save(visits, error) &&
           audit_add(store, "call undone", named.tenant_id, named.uuid, error);
}
