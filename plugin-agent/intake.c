#include "plugin-agent/intake.h"

#include "common/base/text.h"
#include "plugin-agent/state/outbox.h"

static bool is_clinical(GBytes *body)
{
    g_autoptr(Json) object = event_check_size(body, NULL) ? json_parse_object(body, NULL) : NULL;
    return clinical_type_from_name(json_string(json_member(object, "eventType"))) != CLINICAL_NONE;
}

static GBytes *read_pushed(Pushed *pushed, const char *tenant, GBytes *body, GError **error)
{
    if (is_clinical(body)) {
        pushed->clinical = clinical_event_parse(body, tenant, CLINICAL_NONE, error);
        return pushed->clinical != NULL ? clinical_event_format(pushed->clinical) : NULL;
    }
    pushed->appointment = event_parse(body, tenant, EVENT_UNSTATED, error);
    if (pushed->appointment == NULL)
        return NULL;
    /* These mark what the agent read from the database, and count in its tally. */
    pushed->appointment->sequence = 0;
    text_replace(&pushed->appointment->agent_id, NULL);
    /* Nobody looks for a pushed appointment's visits, so finding none must not count. */
    pushed->appointment->facts.watched = false;
    return event_format(pushed->appointment, tenant);
}

Pushed *intake_parse(const AgentConfig *config, GBytes *body, GError **error)
{
    g_autoptr(Pushed) pushed = g_new0(Pushed, 1);
    pushed->json = read_pushed(pushed, config->tenant, body, error);
    /* What we add could take it over the limit, and the centre would be too late to say. */
    return pushed->json != NULL && event_check_size(pushed->json, error) ? g_steal_pointer(&pushed)
                                                                         : NULL;
}

void pushed_free(Pushed *pushed)
{
    event_free(pushed->appointment);
    clinical_event_free(pushed->clinical);
    g_clear_pointer(&pushed->json, g_bytes_unref);
    g_free(pushed);
}

bool intake_store(State *state, const GPtrArray *events, GError **error)
{
    bool all_urgent = true;
    for (guint i = 0; i < events->len; i++)
        all_urgent = all_urgent && ((const Pushed *)events->pdata[i])->clinical != NULL;
    if (!(all_urgent ? state_begin_urgent : state_begin_adding)(state, error))
        return false;

    for (guint i = 0; i < events->len; i++) {
        const Pushed *pushed = events->pdata[i];
        if (pushed->clinical != NULL)
            outbox_add_urgent(state, pushed->clinical);
        else
            outbox_add(state, pushed->appointment);
    }
    return state_commit(state, error);
}
