#include "processor/provisioning/vhost_gate.h"

#include "common/base/text.h"
#include "common/cli/listing.h"

#define LIMIT "max-connections"
/* With statistics, the API's list of connections is seconds out of date. */
#define AS_IT_IS_NOW "disable_stats=true"
#define LOOK_INTERVAL (200 * MILLISECOND)
/* A connection that has been closed can stay in the list for 30 seconds. */
#define WAIT_FOR_ROLES (40 * SECOND)
#define WAIT_FOR_SITES (3 * MINUTE)

typedef struct {
    int own; /* with the centre's login, this process's among them */
    int others;
} Connections;

bool vhost_is_closed(const Management *management, bool *closed, GError **error)
{
    g_autoptr(Json) limits = NULL;
    int64_t most = INT64_MAX;
    if (!management_get(management, API_PATH("vhost-limits", management->vhost), NULL, &limits,
                        error))
        return false;
    const Json *values =
        json_length(limits) > 0 ? json_member(json_item(limits, 0), "value") : NULL;
    *closed = values != NULL && json_read_count(values, LIMIT, INT64_MAX, &most, NULL) && most == 0;
    return true;
}

bool vhost_open(const Management *management, GError **error)
{
    bool closed = false;
    return vhost_is_closed(management, &closed, error) &&
           (!closed ||
            management_delete(management, API_PATH("vhost-limits", management->vhost, LIMIT), NULL,
                              error));
}

/* Sites are counted and cut off only once the vhost is closed, since they would come back. */
static bool count_connections(const Management *management, bool is_closed, Connections *found,
                              GError **error)
{
    const Endpoint *login = management->broker->target.endpoints->pdata[0];
    g_autoptr(Json) listed = NULL;
    if (!management_get(management, API_PATH("connections"), AS_IT_IS_NOW, &listed, error))
        return false;
    for (size_t i = 0; i < json_length(listed); i++) {
        const Json *connection = json_item(listed, i);
        const char *name = json_string(json_member(connection, "name"));
        if (!text_equal(json_string(json_member(connection, "vhost")), management->vhost))
            continue;
        if (text_equal(json_string(json_member(connection, "user")), login->user)) {
            found->own++;
            continue;
        }
        if (!is_closed)
            continue;
        progress_show("Disconnecting sites", ++found->others, 0);
        if (!management_delete(management, API_PATH("connections", name), AS_IT_IS_NOW, error))
            return false;
    }
    progress_show("Waiting for connections to close", MAX(found->own - 1, 0) + found->others, 0);
    return true;
}

static bool wait_until_alone(const Management *management, Broker *broker, bool is_closed,
                             GError **error)
{
    Instant began = instant_monotonic();
    for (int looks_alone = 0;;) {
        Connections found = {0};
        Duration waited = instant_monotonic() - began;
        if (!broker_pump(broker, LOOK_INTERVAL, error) ||
            !count_connections(management, is_closed, &found, error))
            return false;
        looks_alone = found.own <= 1 && found.others == 0 ? looks_alone + 1 : 0;
        /* By the second, the broker has listed late arrivals and requeued what the others held. */
        if (looks_alone == 2)
            return true;
        if (found.own > 1 && waited > WAIT_FOR_ROLES)
            return fail(error, ERROR_UNAVAILABLE,
                        "a role or another command is connected to the %s broker; stop the roles "
                        "on every machine, and run this again",
                        management->broker->name);
        if (waited > WAIT_FOR_SITES)
            return fail(error, ERROR_UNAVAILABLE,
                        "%d connections to the %s broker do not close; restart it, and run this "
                        "again",
                        found.others, management->broker->name);
    }
}

Broker *vhost_connect_alone(const Management *management, const char *purpose, GError **error)
{
    g_autoptr(Broker) broker = vhost_open(management, error)
                                   ? broker_connect(&management->broker->target, purpose, error)
                                   : NULL;
    bool is_alone = broker != NULL && wait_until_alone(management, broker, false, error) &&
                    management_put(management, API_PATH("vhost-limits", management->vhost, LIMIT),
                                   json_from_fields(FIELDS({"value", as_int(0)})), error) &&
                    wait_until_alone(management, broker, true, error);
    progress_end();
    return is_alone ? g_steal_pointer(&broker) : NULL;
}
