
#include "processor/store/site/rejected.h"
#include "common/base/text.h"
#include "common/cli/listing.h"
#include "processor/cli/centre.h"
#include "processor/store/access/audit.h"
#include "processor/transactions/site/inspection.h"

static bool list(const Args *args, GError **error)
{
    g_autoptr(Centre) centre = centre_open_for_any_tenant(args, error);
    if (centre == NULL)
        return false;
    const RejectedFilter filter = {.tenant_id = centre->tenant_id, .limit = centre->limit};
    g_autoptr(Listing) listing =
        listing_new(args_switch(args, "json"), "id,tenantId,kind,receivedAt,reason",
                    "No event has been refused.");
    RowSink sink = listing_sink(listing);
    if (!rejected_list(centre->store, filter, rejected_give_row, &sink, error))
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
    g_autoptr(GPtrArray) ids = text_split_list(id);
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
