
#include "processor/store/access/audit.h"
#include "processor/cli/centre.h"

static bool give_entries(const Centre *centre, RowSink sink, GError **error)
{
    return audit_list(centre->store, centre->tenant_id, centre->limit, sink, error);
}

const Command COMMAND_AUDIT = {
    .name = "audit",
    .summary = "List what operators have done, newest first.",
    .example = "audit --tenant hospital-nairobi",
    .flags = FLAGS(TENANT_FLAG, LIMIT_FLAG, JSON_FLAG),
    LISTS(give_entries, "at,actor,action,subject,detail", "No entries.", .takes_any_tenant = true),
};
