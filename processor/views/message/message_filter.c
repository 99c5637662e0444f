#include "processor/views/message/message_filter.h"

#include "common/base/text.h"
#include "processor/store/tenant/catalogue.h"
#include "processor/views/tenant/typed.h"

static bool read_states(const Args *args, MessageFilter *filter, GError **error)
{
    g_autofree char *given = g_strjoinv(",", (char **)args_flag_values(args, "state"));
    g_autofree char *lower = g_ascii_strdown(given, -1);
    g_autoptr(GPtrArray) states = text_split_list(lower);
    for (guint i = 0; i < states->len; i++)
        if (state_from_name(states->pdata[i]) < 0)
            return fail(error, ERROR_USAGE,
                        "--state takes scheduled, queued, sending, sent, delivered, failed, "
                        "unknown or skipped");
    if (states->len > 0)
        filter->states = g_steal_pointer(&states);
    return true;
}

bool message_filter_read(MessageFilter *filter, const Store *store, const Args *args,
                         GError **error)
{
    const Tenant *tenant =
        filter->tenant_id != NULL ? catalogue_tenant(store, filter->tenant_id, NULL) : NULL;
    filter->provider = args_flag(args, "provider");
    return read_states(args, filter, error) && typed_limit(args, &filter->limit, error) &&
           typed_time(args, "since", tenant, &filter->since, error) &&
           typed_time(args, "until", tenant, &filter->until, error);
}

void message_filter_clear(MessageFilter *filter)
{
    g_clear_pointer(&filter->states, g_ptr_array_unref);
}
