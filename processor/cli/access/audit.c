#include "processor/cli/commands.h"

#include "common/cli/listing.h"
#include "processor/cli/centre.h"
#include "processor/store/access/audit.h"

static void print_entry(const AuditEntry *entry, void *listing)
{
    listing_add(listing,
                FIELDS({"at", as_time(entry->at)}, {"actor", as_text(entry->actor)},
                       {"action", as_text(entry->action)}, {"subject", as_text(entry->subject)},
                       {"detail", as_text(entry->detail)}));
}

static bool audit(const Args *args, GError **error)
{
    g_autoptr(Centre) centre = centre_open_for_any_tenant(args, error);
    g_autoptr(Listing) listing =
        listing_new(args_switch(args, "json"), "at,actor,action,subject,detail", "No entries.");
    if (centre == NULL ||
        !audit_list(centre->store, centre->tenant_id, centre->limit, print_entry, listing, error))
        return false;
    listing_finish(listing);
    return true;
}

const Command COMMAND_AUDIT = {
    .name = "audit",
    .summary = "List what operators have done, newest first.",
    .example = "audit --tenant hospital-nairobi",
    .flags = FLAGS(TENANT_FLAG, LIMIT_FLAG, JSON_FLAG),
    .run = audit,
};
