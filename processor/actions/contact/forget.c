/* A patient is erased for good. */
#include "processor/actions/action.h"

#include "processor/store/appointment/appointments.h"
#include "processor/store/clinical/discharges.h"
#include "processor/transactions/contact/forget.h"
#include "processor/views/tenant/typed.h"

#include <inttypes.h>

static bool note_guardian(const Appointment *visit, void *is_guardians,
                          GError **error G_GNUC_UNUSED)
{
    *(bool *)is_guardians |= visit->contact.is_guardian;
    return true;
}

static bool preview(Act *act, GError **error)
{
    Phone *phone = act_plan(act, g_new0(Phone, 1), g_free);
    if ((act_text(act, "patient") == NULL) == (act_text(act, "phone") == NULL))
        return fail(error, ERROR_USAGE, "give one of --patient and --phone");
    if (!typed_number(act->args, "phone", act_tenant(act, NULL), phone, error))
        return false;
    const Forgetting whom = {act->tenant_id, act_text(act, "patient"),
                             .phone = text_or_null(phone->text)};
    g_autoptr(GPtrArray) ids = forget_find_appointments(act->store, &whom, error);
    if (ids == NULL)
        return false;
    if (whom.phone != NULL && ids->len == 0)
        return fail(error, ERROR_MISSING,
                    "no stored appointment has that number; name the patient with --patient");
    g_autofree char *list = text_join(ids, ",");
    act_covers(act, "%s", list);
    act_say(act, "Stored appointments of this patient: %u.", ids->len);
    bool is_guardians = false;
    if (whom.phone != NULL &&
        !appointments_read_each(act->store, ids, note_guardian, &is_guardians, error))
        return false;
    if (is_guardians)
        act_say(act, "That number is a guardian's, so the patient to be erased is their child.");
    act_ask(act, "Erase this patient, and never remind them again?");
    return true;
}

static bool say_summaries_left(Act *act, GError **error)
{
    int64_t count = 0;
    if (!discharges_count_removals(act->store, act->tenant_id, &count, error))
        return false;
    if (count > 0)
        act_say(act,
                "Discharge summaries of forgotten patients still in storage: %" PRId64
                ". The clinical role "
                "tries until they are deleted; see `clinicwire discharges`.",
                count);
    return true;
}

static bool forget(Act *act, GError **error)
{
    const Phone *phone = act->plan;
    Forgetting whom = {act->tenant_id, act_text(act, "patient"),
                       .phone = text_or_null(phone->text)};
    if (!forget_patient(act->store, &whom, error))
        return false;
    g_autofree char *outcome =
        g_strdup_printf("%" PRId64 " appointments and %" PRId64 " rejected events",
                        whom.appointments, whom.rejected);
    act_audit(act, act->tenant_id, outcome);
    act_say(act, "Erased the patient from %s. Later events will not bring them back.", outcome);
    return say_summaries_left(act, error);
}

const Action FORGET_ACTIONS[] = {
    {"forget", ROLE_OPERATOR, SCOPE_ONE,
     .summary = "Erase one patient's details for good. They get no more messages.",
     .example = "forget --tenant hospital-nairobi --patient 100GEJ",
     PARAMETERS(TENANT("The patient's clinic"),
                {"patient", "IDENTIFIER", OPTIONAL, "The patient's identifier or uuid"},
                {"phone", "NUMBER", OPTIONAL, "Or their number, if no other patient has it"}),
     .preview = preview, .run = forget},
    {0},
};
