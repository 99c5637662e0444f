/* What the centre holds back: holds and phones. */

#include "processor/cli/centre.h"
#include "processor/views/hold/hold_list.h"

static bool give_holds(const Centre *centre, RowSink sink, GError **error)
{
    return hold_list(centre->store, centre->tenant_id, NULL, sink, error);
}

static bool give_phones(const Centre *centre, RowSink sink, GError **error)
{
    return hold_list_shared_phones(centre->store, centre->tenant_id, sink, error);
}

const Command COMMAND_HOLDS = {
    .name = "holds",
    .summary = "List what the centre is holding back because it has reason to doubt it.",
    .example = "holds --tenant hospital-nairobi",
    .flags = FLAGS(TENANT_FLAG, JSON_FLAG),
    LISTS(give_holds, "id,tenantId,cause,since,messages,wayOut", "Nothing is held."),
};

const Command COMMAND_PHONES = {
    .name = "phones",
    .summary = "List the numbers that very many of a clinic's patients share.",
    .example = "phones --tenant hospital-nairobi",
    .flags = FLAGS(TENANT_FLAG, JSON_FLAG),
    LISTS(give_phones, "tenantId,phone,patients,allowed",
          "No number is shared by over " G_STRINGIFY(SHARED_PHONE_LIMIT) " patients."),
};
