/* Staff stop a number's messages, or let them go again. */
#include "processor/actions/action.h"

#include "processor/transactions/replies/opt_out.h"
#include "processor/views/contact/phone_holders.h"
#include "processor/views/tenant/typed.h"

static bool read_phone(Act *act, Phone *phone, GError **error)
{
    const Tenant *tenant = act->tenant_id != NULL ? act_tenant(act, NULL) : NULL;
    return typed_number(act->args, "phone", tenant, phone, error);
}

static const char *whose(const Act *act)
{
    return act->tenant_id != NULL ? act->tenant_id : "any clinic";
}

static void say_holders(Act *act, const Json *patients)
{
    for (size_t i = 0; i < json_length(patients); i++) {
        const char *name = json_string(json_member(json_item(patients, i), "patientName"));
        act_say(act, "It is the number of %s, at %s.", name != NULL ? name : "a patient",
                json_string(json_member(json_item(patients, i), "tenantId")));
    }
    if (json_length(patients) == 0)
        act_say(act, "No patient has this number now. Check it: it holds for any who is given it.");
}

static bool add(Act *act, GError **error)
{
    Phone phone;
    if (!read_phone(act, &phone, error) ||
        !phone_holders_list(act->store, act->tenant_id, act->hidden, phone,
                            json_put_rows(act->answer, "patients"), error))
        return false;
    json_put(act->answer, "phone", as_text(phone.text));
    say_holders(act, json_member(act->answer, "patients"));
    act_say(act, "%s gets no more messages from %s.", phone.text, whose(act));
    return opt_out_by_staff(act->store, phone.text, act->tenant_id, act->hidden, error);
}

static bool lift(Act *act, GError **error)
{
    Phone phone;
    if (!read_phone(act, &phone, error))
        return false;
    act_say(act, "%s can get messages again from %s.", phone.text, whose(act));
    return opt_in_by_staff(act->store, phone.text, act->tenant_id, act->hidden, error);
}

const Action OPT_OUT_ACTIONS[] = {
    {"optout add", ROLE_DESK, SCOPE_ANY, .route = "opt-outs",
     .summary = "Stop messages to a number, from one clinic or from all.",
     .example = "optout add --tenant hospital-nairobi --phone 0700000001",
     PARAMETERS({"phone", "NUMBER", NEEDED, "The number"}, TENANT("From this clinic only")),
     .run = add},
    {"optout lift", ROLE_DESK, SCOPE_ANY, .route = "opt-outs/lift",
     .summary = "Let a number get messages again, if the patient has asked for that.\n"
                "Only an operator who names no tenant lifts one that several clinics share.",
     .example = "optout lift --tenant hospital-nairobi --phone 0700000001",
     PARAMETERS({"phone", "NUMBER", NEEDED, "The number"}, TENANT("This clinic's own only")),
     .run = lift},
    {0},
};
