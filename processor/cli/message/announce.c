
#include "processor/cli/centre.h"
#include "processor/views/message/announcement_list.h"

static bool list_rows(const Centre *centre, RowSink sink, GError **error)
{
    return announcement_list(centre->store, centre->tenant_id, centre->limit, NULL, sink, error);
}

const Command COMMAND_ANNOUNCE_LIST = {
    .name = "announce list",
    .summary = "List announcements, and how far each has got.",
    .example = "announce list --tenant hospital-nairobi",
    .flags = FLAGS(TENANT_FLAG, LIMIT_FLAG, JSON_FLAG),
    LISTS(list_rows, "id,tenantId,on,service,withdrawn,waiting,sent,notSent,text",
          "No announcements."),
};
