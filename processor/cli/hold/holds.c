/* What the centre holds back: holds, holds release, phones and phones allow. */
#include "processor/store/hold/holds.h"
#include "common/base/text.h"
#include "common/cli/listing.h"
#include "processor/actions/hold/release.h"
#include "processor/cli/commands.h"
#include "processor/cli/tenant/tenant_edit.h"
#include "processor/store/access/audit.h"
#include "processor/store/contact/shared_phones.h"
#include "processor/store/tenant/catalogue.h"
#include "processor/views/hold/hold_list.h"

#include <inttypes.h>
#include <stdio.h>

static bool give_holds(const Centre *centre, RowSink sink, GError **error)
{
    return hold_list(centre->store, centre->tenant_id, sink, error);
}

static bool list(const Args *args, GError **error)
{
    return centre_list(args, give_holds, "id,tenantId,cause,since,messages,wayOut",
                       "Nothing is held.", error);
}

static bool show_what_follows(Store *store, const Hold *hold, GError **error)
{
    HeldMessages held;
    if (!holds_count_messages(store, hold, NULL, &held, error))
        return false;
    listing_say("It holds %s, because %s.",
                hold_is_of_centre(hold) ? "the centre" : hold->tenant_id,
                reason_in_words(hold_reason(hold->cause)));
    if (hold->cause == HOLD_MASS_CHANGE)
        printf("The changes to %" PRId64 " visits will be taken as meant.\n", hold->visits);
    if (hold->cause == HOLD_CLOCK)
        printf("The time will be taken to be %s, and what is old by then will be erased.\n",
               instant_format(instant_now()).text);
    printf("%" PRId64 " messages will be sent at once, unless another hold keeps them.\n",
           held.total - held.expired);
    for (MessageKind kind = 0; kind < KIND_COUNT; kind++)
        if (held.by_kind[kind] > 0)
            printf("  %s: %" PRId64 "\n", kind_name(kind), held.by_kind[kind]);
    if (held.expired > 0)
        printf("%" PRId64 " more are too late, and will be skipped.\n", held.expired);
    return true;
}

static bool release(const Args *args, GError **error)
{
    g_autoptr(Centre) centre = centre_open(args, error);
    Hold hold;
    if (centre == NULL || !release_hold_find(centre->store, args_at(args, 0), &hold, error) ||
        !show_what_follows(centre->store, &hold, error))
        return false;
    if (args_switch(args, "dry-run"))
        return true;
    if (!args_confirm(args, "Release it?", error))
        return false;
    if (!release_hold(centre->store, &hold, error))
        return false;
    puts("Released.");
    return true;
}

static bool give_phones(const Centre *centre, RowSink sink, GError **error)
{
    return hold_list_shared_phones(centre->store, centre->tenant_id, sink, error);
}

static bool list_phones(const Args *args, GError **error)
{
    return centre_list(args, give_phones, "tenantId,phone,patients,allowed",
                       "No number is shared by over " G_STRINGIFY(SHARED_PHONE_LIMIT) " patients.",
                       error);
}

static bool save_allowance(Store *store, const char *tenant_id, const char *phone, bool allowed,
                           GError **error)
{
    g_autoptr(GPtrArray) tenant_ids = text_split_list(tenant_id);
    return shared_phones_allow(store, tenant_id, phone, allowed, error) &&
           catalogue_want_replan(store, tenant_ids, error) &&
           audit_add(store, "phones allow", tenant_id, allowed ? NULL : "undone", error);
}

static bool allow_phone(const Args *args, GError **error)
{
    bool allowed = !args_switch(args, "undo");
    g_autoptr(Centre) centre = centre_open(args, error);
    Phone phone;
    if (centre == NULL || centre_required_tenant(centre, error) == NULL ||
        args_required_flag(args, "phone", error) == NULL ||
        !centre_read_phone(centre, "phone", &phone, error) ||
        !STORE_TRANSACT(centre->store, error, save_allowance, centre->tenant_id, phone.text,
                        allowed) ||
        !tenant_finish_replanning(centre->store, centre->tenant_id, error))
        return false;
    printf("%s gets %s.\n", phone.text,
           allowed ? "the messages of all its patients" : "nothing while so many share it");
    return true;
}

const Command COMMAND_HOLDS = {
    .name = "holds",
    .summary = "List what the centre is holding back because it has reason to doubt it.",
    .example = "holds --tenant hospital-nairobi",
    .flags = FLAGS(TENANT_FLAG, JSON_FLAG),
    .run = list,
};

const Command COMMAND_HOLDS_RELEASE = {
    .name = "holds release",
    ONE_ARGUMENT("ID"),
    .summary = "Show what a hold keeps, and let it go although the doubt remains.",
    .example = "holds release 3fa85f64 --dry-run",
    .flags = FLAGS(DRY_RUN_FLAG, YES_FLAG),
    .run = release,
};

const Command COMMAND_PHONES = {
    .name = "phones",
    .summary = "List the numbers that very many of a clinic's patients share.",
    .example = "phones --tenant hospital-nairobi",
    .flags = FLAGS(TENANT_FLAG, JSON_FLAG),
    .run = list_phones,
};

const Command COMMAND_PHONES_ALLOW = {
    .name = "phones allow",
    .summary = "Let a shared number get its patients' messages, as a health worker's does.",
    .example = "phones allow --tenant hospital-nairobi --phone 0700000001",
    .flags = FLAGS({"tenant", "ID", "The clinic"}, {"phone", "NUMBER", "The number"},
                   {"undo", NULL, "Take the allowance back"}),
    .run = allow_phone,
};
