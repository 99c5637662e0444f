#include "plugin-agent/intake.h"

#include "common/text.h"
#include "plugin-agent/state/outbox.h"

Event *intake_parse(const AgentConfig *config, GBytes *body, GError **error)
{
    g_autoptr(Event) event = event_parse(body, config->tenant, EVENT_UNSTATED, error);
    if (event == NULL)
        return NULL;
    /* These mark what the agent read from the database, and count in its tally. */
    event->sequence = 0;
    text_replace(&event->agent_id, NULL);

    /* Adding the tenant could take it over the limit, and the centre would be too late to say. */
    g_autoptr(GBytes) as_sent = event_format(event, config->tenant);
    return event_check_size(as_sent, error) ? g_steal_pointer(&event) : NULL;
}

bool intake_store(State *state, const GPtrArray *events, GError **error)
{
    if (!state_begin_adding(state, error))
        return false;
    for (guint i = 0; i < events->len; i++)
        outbox_add(state, events->pdata[i]);
    return state_commit(state, error);
}
