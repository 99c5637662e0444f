#include "processor/cli/commands.h"

#include "common/base/text.h"
#include "common/cli/listing.h"
#include "processor/cli/centre.h"
#include "processor/store/access/audit.h"
#include "processor/store/site/rejected.h"
#include "processor/transactions/site/inspection.h"
#include "processor/transactions/site/replay_rejected.h"

#include <inttypes.h>
#include <stdio.h>

static void print_row(const Rejected *rejected, void *listing)
{
    listing_add(listing, FIELDS(REJECTED_FIELDS(rejected)));
}

static bool list(const Args *args, GError **error)
{
    g_autoptr(Centre) centre = centre_open_for_any_tenant(args, error);
    if (centre == NULL)
        return false;
    const RejectedFilter filter = {.tenant_id = centre->tenant_id, .limit = centre->limit};
    g_autoptr(Listing) listing =
        listing_new(args_switch(args, "json"), "id,tenantId,kind,receivedAt,reason",
                    "No event has been refused.");
    if (!rejected_list(centre->store, filter, print_row, listing, error))
        return false;
    listing_finish(listing);
    return args_switch(args, "json") || setup_warnings_of_quota(centre->store, centre->tenant_id,
                                                                centre_say_warning, NULL, error);
}

typedef struct {
    bool json;
    const char *body;
} Showing;

static void print_whole(const Rejected *rejected, void *context)
{
    const Showing *showing = context;
    listing_print_one(showing->json,
                      FIELDS(REJECTED_FIELDS(rejected), {"body", as_text(showing->body)}));
}

static bool show(const Args *args, GError **error)
{
    g_autoptr(Centre) centre = centre_open(args, error);
    if (centre == NULL)
        return false;
    const char *id = args_at(args, 0);
    g_autoptr(GPtrArray) ids = centre_arguments(centre);
    g_autoptr(GPtrArray) arrivals = rejected_read(centre->store, ids, error);
    if (arrivals == NULL)
        return false;
    if (arrivals->len == 0)
        return fail(error, ERROR_MISSING, "no such event; see `clinicwire rejected list`");
    g_autoptr(GBytes) body = arrival_readable_body(centre->store, arrivals->pdata[0]);
    g_autofree char *text = text_from_bytes(body);
    Showing showing = {args_switch(args, "json"), text};
    return audit_add(centre->store, "rejected show", NULL, id, error) &&
           rejected_list(centre->store, (RejectedFilter){.id = id}, print_whole, &showing, error);
}

static bool replay(const Args *args, GError **error)
{
    g_autoptr(Centre) centre = centre_open(args, error);
    if (centre == NULL)
        return false;
    g_autoptr(GPtrArray) ids = centre_arguments(centre);
    if (ids == NULL)
        ids = rejected_ids(centre->store, (RejectedFilter){.tenant_id = centre->tenant_id}, error);
    if (ids == NULL)
        return false;
    int64_t found = 0;
    int64_t refused = 0;
    for (guint start = 0; start < ids->len; start += REPLAY_BATCH) {
        g_autoptr(GPtrArray) slice = text_slice(ids, start, REPLAY_BATCH);
        Replayed replayed = {0};
        progress_show("Events", start, ids->len);
        if (!STORE_TRANSACT(centre->store, error, replay_rejected, slice, &replayed))
            return false;
        found += replayed.found;
        refused += replayed.refused;
    }
    progress_end();
    g_autofree char *outcome = g_strdup_printf("%" PRId64 " accepted, %" PRId64 " refused again",
                                               found - refused, refused);
    printf("%s.\n", outcome);
    if (!audit_add(centre->store, "rejected replay", centre->tenant_id, outcome, error))
        return false;
    return found == ids->len ||
           fail(error, ERROR_MISSING, "%" PRId64 " were not found; see `clinicwire rejected list`",
                ids->len - found);
}

static bool discard(const Args *args, GError **error)
{
    g_autoptr(Centre) centre = centre_open(args, error);
    g_autoptr(GPtrArray) ids = centre != NULL ? centre_arguments(centre) : NULL;
    int64_t found = 0;
    if (ids == NULL ||
        !args_confirm(args, "They cannot be replayed afterwards. Discard them?", error) ||
        !STORE_TRANSACT(centre->store, error, discard_rejected, ids, &found))
        return false;
    printf("%" PRId64 " discarded.\n", found);
    return found == ids->len ||
           fail(error, ERROR_MISSING, "%" PRId64 " were not found; see `clinicwire rejected list`",
                ids->len - found);
}

const Command COMMAND_REJECTED_LIST = {
    .name = "rejected list",
    .summary = "List the events that were refused, and why.",
    .example = "rejected list --tenant hospital-nairobi",
    .flags = FLAGS(TENANT_FLAG, LIMIT_FLAG, JSON_FLAG),
    .run = list,
};

const Command COMMAND_REJECTED_SHOW = {
    .name = "rejected show",
    ONE_ARGUMENT("ID"),
    .summary = "Show a refused event with its body, which may hold a patient's details.",
    .example = "rejected show 3fa85f6457174562",
    .flags = FLAGS(JSON_FLAG),
    .run = show,
};

const Command COMMAND_REJECTED_REPLAY = {
    .name = "rejected replay",
    .arguments = "[ID...]",
    .most_arguments = ANY_NUMBER,
    .summary = "Take those refused events, or all of them, in again once the cause is put right.",
    .example = "rejected replay --tenant hospital-nairobi",
    .flags = FLAGS(TENANT_FLAG, {"all", NULL, "All of them, as with no ID"}),
    .run = replay,
};

const Command COMMAND_REJECTED_DISCARD = {
    .name = "rejected discard",
    .arguments = "ID...",
    .least_arguments = 1,
    .most_arguments = ANY_NUMBER,
    .summary = "Drop refused events for good, such as those that the site has since corrected.",
    .example = "rejected discard 3fa85f6457174562",
    .flags = FLAGS(YES_FLAG),
    .run = discard,
};
