#include "processor/queues/marker.h"

#include "common/base/text.h"
#include "common/protocol/wire.h"

#define TOLERATED_LEAD (2 * SECOND)

bool marker_publish(Broker *broker, const char *queue, Instant now, GError **error)
{
    g_autoptr(GBytes) body = text_to_bytes(
        json_format_fields(FIELDS({"version", as_int(MARKER_VERSION)}, {"marker", as_int(now)})));
    return broker_publish(broker, "", queue, body, 0, error);
}

Instant marker_time(const Delivery *delivery, Instant now)
{
    Instant at = NEVER;
    g_autoptr(Json) object = wire_open(delivery->body, "version", MARKER_VERSION, NULL);
    return object != NULL && json_read_count(object, "marker", now + TOLERATED_LEAD, &at, NULL)
               ? at
               : NEVER;
}
