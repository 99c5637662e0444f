#include "processor/cli/commands.h"

#include "processor/cli/centre.h"
#include "processor/store/access/audit.h"
#include "processor/transactions/contact/forget.h"

#include <inttypes.h>
#include <stdio.h>

static bool forget(const Args *args, GError **error)
{
    g_autoptr(Centre) centre = centre_open(args, error);
    Phone phone;
    if (centre == NULL || centre_required_tenant(centre, error) == NULL ||
        !centre_read_phone(centre, "phone", &phone, error))
        return false;
    Forgetting forgetting = {
        .tenant_id = centre->tenant_id,
        .identifier = args_flag(args, "patient"),
        .phone = phone.text[0] != '\0' ? phone.text : NULL,
    };
    if ((forgetting.identifier == NULL) == (forgetting.phone == NULL))
        return fail(error, ERROR_USAGE, "give one of --patient and --phone");
    if (!args_confirm(args, "Erase this patient, and never remind them again?", error) ||
        !STORE_TRANSACT(centre->store, error, forget_patient, &forgetting))
        return false;
    if (forgetting.phone != NULL && forgetting.appointments == 0)
        return fail(error, ERROR_MISSING,
                    "no stored appointment has that number; name the patient with --patient");

    centre_copy_journal(centre);
    g_autofree char *outcome =
        g_strdup_printf("%" PRId64 " appointments and %" PRId64 " rejected events",
                        forgetting.appointments, forgetting.rejected);
    printf("Erased the patient from %s. Later events will not bring them back.\n", outcome);
    return audit_add(centre->store, "forget", centre->tenant_id, outcome, error);
}

const Command COMMAND_FORGET = {
    .name = "forget",
    .summary = "Erase one patient's details for good. They get no more messages.",
    .example = "forget --tenant hospital-nairobi --patient 100GEJ",
    .flags = FLAGS({"tenant", "ID", "The patient's clinic"},
                   {"patient", "IDENTIFIER", "The patient's identifier or uuid"},
                   {"phone", "NUMBER", "Or their number, if no other patient has it"}, YES_FLAG),
    .run = forget,
};
