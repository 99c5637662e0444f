#include "processor/views/contact/patient_fields.h"

#include "common/base/text.h"
#include "processor/rules/appointment/booking.h"
#include "processor/rules/appointment/shown_news.h"
#include "processor/rules/appointment/told.h"
#include "processor/rules/appointment/visit_time.h"
#include "processor/rules/patient/noted.h"

static const char *call_only_source(const Appointment *appointment)
{
    if (appointment->facts.call_only == ANSWER_YES)
        return "openmrs";
    return appointment_is_call_only(appointment) ? "desk" : NULL;
}

/* "Was told" must not stand beside news that they were not told. */
static const Note *last_call_that_holds(const Appointment *appointment)
{
    const Note *call = noted_last_call(appointment);
    if (call == NULL || !call->kind->tells ||
        visit_time_due_by_start(appointment, call->start) <= instant_now())
        return call;
    return told_call_is_true(appointment, call) ? call : NULL;
}

static void append_fields(GArray *row, const Field *fields)
{
    for (const Field *field = fields; field->name != NULL; field++)
        g_array_append_vals(row, field, 1);
}

void patient_fields_give(const Appointment *appointment, const Field *more, RowSink sink)
{
    static const Note NO_CALL;
    const Facts *facts = &appointment->facts;
    const char *phone = text_or_null(appointment->contact.phone.text);
    const Note *last = last_call_that_holds(appointment);
    const Note *call = last != NULL ? last : &NO_CALL;
    const Note *own = noted_shows_words(call, appointment) ? call : &NO_CALL;
    const Note *bar = noted_barring_call(appointment);
    Instant start = appointment_start(appointment);
    TimeText local_start = booking_shown_start(appointment);
    TimeText call_day = day_format(call->day);
    g_autofree char *shown = shown_news_of(appointment);
    g_autoptr(GArray) row = g_array_new(TRUE, TRUE, sizeof(Field));
    append_fields(
        row, FIELDS({"tenantId", as_text(appointment->tenant->id)},
                    {"appointmentUuid", as_text(appointment->uuid)},
                    {"startDateTime", as_time(facts->time_in_doubt ? NEVER : start)},
                    {"localStart", as_text(local_start.text)},
                    {"allDay", as_bool(visit_time_is_day_only(appointment))},
                    {"remote", as_bool(visit_time_is_remote(appointment))},
                    {"patientName", as_text(facts->patient_name)},
                    {"patientIdentifier", as_text(facts->patient_identifier)},
                    {"phoneNumber", as_text(phone != NULL ? phone : facts->phone)},
                    {"phoneIsGuardians", as_bool(appointment->contact.is_guardian)},
                    {"serviceName", as_text(facts->service)},
                    {"programme", as_text(programme_name(appointment->placement.programme))},
                    {"shown", as_text(shown)}, {"callOnly", as_text(call_only_source(appointment))},
                    {"barredBy", as_text(bar != NULL ? bar->kind->name : NULL)},
                    {"lastCall", as_text(last != NULL ? last->kind->name : NULL)},
                    {"lastCallAt", as_time(call->at)}, {"lastCallBy", as_text(own->by)},
                    {"lastCallNote", as_text(own->text)},
                    {"lastCallOn", as_text(call->day != NEVER ? call_day.text : NULL)}));
    append_fields(row, more);
    sink.add(sink.context, (const Field *)row->data);
}
