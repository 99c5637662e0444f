/* What patients have said: replies, replies close, and optout list, add and lift. */
#include "processor/cli/commands.h"

#include "processor/actions/replies/replies.h"
#include "processor/cli/centre.h"
#include "processor/store/replies/opt_outs.h"
#include "processor/store/replies/replies.h"
#include "processor/store/sending/refusals.h"
#include "processor/transactions/replies/opt_out.h"
#include "processor/views/contact/phone_holders.h"

#include <stdio.h>

static bool give_replies(const Centre *centre, RowSink sink, GError **error)
{
    const ReplyFilter filter = {.tenant_id = centre->tenant_id,
                                .all = args_switch(centre->args, "all"),
                                .limit = centre->limit};
    return replies_list(centre->store, filter, sink, error);
}

static bool list_replies(const Args *args, GError **error)
{
    return centre_list(args, give_replies, "id,tenantId,receivedAt,from,text,meaning",
                       args_switch(args, "all") ? "No replies." : "No reply needs a person.",
                       error);
}

static bool close_one(const Args *args, GError **error)
{
    g_autoptr(Centre) centre = centre_open(args, error);
    if (centre == NULL)
        return false;
    if (!STORE_TRANSACT(centre->store, error, close_reply, args_at(args, 0),
                        (ReplyFilter){.tenant_id = centre->tenant_id}, args_switch(args, "remind")))
        return false;
    puts("It is off the list.");
    return true;
}

static bool give_opt_outs(const Centre *centre, RowSink sink, GError **error)
{
    return opt_outs_list(centre->store, centre->tenant_id, NULL, centre->limit, sink, error);
}

static bool give_doubtful(const Centre *centre, RowSink sink, GError **error)
{
    return refusals_list_doubtful_opt_outs(centre->store, centre->tenant_id, centre->limit, sink,
                                           error);
}

static bool list_opt_outs(const Args *args, GError **error)
{
    if (args_switch(args, "doubtful"))
        return centre_list(args, give_doubtful, "phone,sender,cause,since",
                           "No opt-out is in doubt.", error);
    return centre_list(args, give_opt_outs, "phone,tenantId,source,shared,since",
                       "No number has opted out.", error);
}

static void name_patient(void *count, const Field *patient)
{
    const char *name = field_named(patient, "patientName").text;
    (*(int *)count)++;
    listing_say("It is the number of %s, at %s.", name != NULL ? name : "a patient",
                field_named(patient, "tenantId").text);
}

static bool name_patients(const Centre *centre, Phone phone, GError **error)
{
    int count = 0;
    if (!phone_holders_list(centre->store, centre->tenant_id, NULL, phone,
                            (RowSink){name_patient, &count}, error))
        return false;
    if (count == 0)
        puts("No patient has this number now. Check it: it holds for any who is given it.");
    return true;
}

static bool change_opt_out(const Args *args, OptOutChange *change, const char *outcome,
                           GError **error)
{
    g_autoptr(Centre) centre = centre_open(args, error);
    Phone phone;
    if (centre == NULL || args_required_flag(args, "phone", error) == NULL ||
        !centre_read_phone(centre, "phone", &phone, error))
        return false;
    if ((change == opt_out_by_staff && !name_patients(centre, phone, error)) ||
        !STORE_TRANSACT(centre->store, error, change, phone.text, centre->tenant_id))
        return false;
    centre_copy_journal(centre);
    printf("%s %s from %s.\n", phone.text, outcome,
           centre->tenant_id != NULL ? centre->tenant_id : "any clinic");
    return true;
}

static bool add_opt_out(const Args *args, GError **error)
{
    return change_opt_out(args, opt_out_by_staff, "gets no more messages", error);
}

static bool lift_opt_out(const Args *args, GError **error)
{
    return change_opt_out(args, opt_in_by_staff, "can get messages again", error);
}

const Command COMMAND_REPLIES = {
    .name = "replies",
    .summary = "List the patients' replies that need a person, newest first.",
    .example = "replies --tenant hospital-nairobi",
    .flags = FLAGS(TENANT_FLAG, {"all", NULL, "The others too"}, LIMIT_FLAG, JSON_FLAG),
    .run = list_replies,
};

const Command COMMAND_REPLIES_CLOSE = {
    .name = "replies close",
    ONE_ARGUMENT("ID"),
    .summary = "Take a reply off the list, once someone has dealt with it.",
    .example = "replies close 3fa85f6457174562b3fc2c963f66afa6",
    .flags =
        FLAGS(TENANT_FLAG, {"remind", NULL, "The patient is coming after all, so remind them"}),
    .run = close_one,
};

const Command COMMAND_OPTOUT_LIST = {
    .name = "optout list",
    .summary = "List the numbers that get no messages.",
    .example = "optout list --tenant hospital-nairobi",
    .flags =
        FLAGS(TENANT_FLAG,
              {"doubtful", NULL, "Only those that Africa's Talking's blacklist may have caused"},
              LIMIT_FLAG, JSON_FLAG),
    .run = list_opt_outs,
};

const Command COMMAND_OPTOUT_ADD = {
    .name = "optout add",
    .summary = "Stop messages to a number, from one clinic or from all.",
    .example = "optout add --tenant hospital-nairobi --phone 0700000001",
    .flags = FLAGS({"phone", "NUMBER", "The number"}, {"tenant", "ID", "From this clinic only"}),
    .run = add_opt_out,
};

const Command COMMAND_OPTOUT_LIFT = {
    .name = "optout lift",
    .summary = "Let a number get messages again, if the patient has asked for that.\n"
               "One that several clinics share is lifted only without --tenant.",
    .example = "optout lift --tenant hospital-nairobi --phone 0700000001",
    .flags = FLAGS({"phone", "NUMBER", "The number"}, {"tenant", "ID", "This clinic's own only"}),
    .run = lift_opt_out,
};
