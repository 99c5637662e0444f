#include "common/protocol/event.h"

#include "common/base/text.h"
#include "common/protocol/status_group.h"

#include <inttypes.h>

static const char *const TYPE_NAMES[] = {NULL, "CREATED", "UPDATED", "CANCELLED", "VOIDED"};

const char *event_type_name(EventType type)
{
    return TYPE_NAMES[type];
}

EventType event_type_from_name(const char *name)
{
    int type = text_index(TYPE_NAMES, G_N_ELEMENTS(TYPE_NAMES), name);
    return type < 0 ? EVENT_UNSTATED : (EventType)type;
}

bool event_type_ends_appointment(EventType type)
{
    return type == EVENT_CANCELLED || type == EVENT_VOIDED;
}

static bool check_tenant(const Json *object, const char *tenant, GError **error)
{
    g_autofree char *named = NULL;
    if (!json_read_text(object, "tenantId", &named, error))
        return false;
    if (named != NULL && !text_alike(named, tenant))
        return fail(error, ERROR_INVALID, "tenantId: names another tenant than %s", tenant);
    return true;
}

static bool read_type(Event *event, const Json *object, EventType routed, GError **error)
{
    g_autofree char *name = NULL;
    if (!json_read_text(object, "eventType", &name, error))
        return false;
    EventType named = event_type_from_name(name);
    if (named == EVENT_UNSTATED && (name != NULL || routed == EVENT_UNSTATED))
        return fail(error, ERROR_INVALID,
                    "eventType: must be CREATED, UPDATED, CANCELLED or VOIDED");
    if (named == EVENT_UNSTATED || routed == EVENT_UNSTATED || named == routed) {
        event->type = named != EVENT_UNSTATED ? named : routed;
        return true;
    }
    if (!event_type_ends_appointment(named) || !event_type_ends_appointment(routed))
        return fail(error, ERROR_INVALID, "eventType: is %s, but the routing key says %s",
                    TYPE_NAMES[named], TYPE_NAMES[routed]);
    /* One says CANCELLED and the other VOIDED. A void tells the patient nothing, which is safer. */
    event->type = EVENT_VOIDED;
    return true;
}

static bool read_event(Event *event, const Json *object, EventType type, GError **error)
{
    if (!read_type(event, object, type, error) ||
        !json_read_text(object, "appointmentUuid", &event->appointment_uuid, error) ||
        !uuid_check("appointmentUuid", event->appointment_uuid, error) ||
        !json_read_time(object, "timestamp", &event->timestamp, error))
        return false;
    if (event->timestamp.at == NEVER)
        return fail(error, ERROR_INVALID, "timestamp: is missing");
    return json_read_text(object, "eventId", &event->event_id, error) &&
           json_read_text(object, "agentId", &event->agent_id, error) &&
           json_read_count(object, "sequence", INSTANT_MAX, &event->sequence, error) &&
           json_read_bool(object, "catchUp", &event->catch_up, error) &&
           json_read_bool(object, "redated", &event->redated, error) &&
           facts_from_json(&event->facts, object, error);
}

bool event_check_size(GBytes *body, GError **error)
{
    return g_bytes_get_size(body) <= EVENT_SIZE_LIMIT ||
           fail(error, ERROR_INVALID, "body: too large; the size limit is 64 KiB");
}

static bool check_version(const Json *object, int64_t *version, GError **error)
{
    if (!json_read_count(object, "schemaVersion", G_MAXINT, version, error))
        return false;
    return *version <= EVENT_SCHEMA_VERSION ||
           fail(error, ERROR_INVALID,
                "schemaVersion: %" PRId64 " is newer than this release reads (%d); upgrade it",
                *version, EVENT_SCHEMA_VERSION);
}

Json *event_open(GBytes *body, const char *tenant, int64_t *version, GError **error)
{
    if (!event_check_size(body, error))
        return NULL;
    g_autoptr(Json) object = json_parse_object(body, error);
    if (object == NULL) {
        g_prefix_error(error, "body: ");
        return NULL;
    }
    bool good = check_version(object, version, error) && check_tenant(object, tenant, error);
    return good ? g_steal_pointer(&object) : NULL;
}

Event *event_parse(GBytes *body, const char *tenant, EventType type, GError **error)
{
    g_autoptr(Event) event = g_new0(Event, 1);
    g_autoptr(Json) object = event_open(body, tenant, &event->schema_version, error);
    return object != NULL && read_event(event, object, type, error) ? g_steal_pointer(&event)
                                                                    : NULL;
}

GBytes *event_format(const Event *event, const char *tenant)
{
    g_autoptr(Json) object = json_from_fields(
        FIELDS({"tenantId", as_text(tenant)}, {"eventType", as_text(TYPE_NAMES[event->type])},
               {"timestamp", as_text(written_time_format(event->timestamp).text)},
               {"appointmentUuid", as_text(event->appointment_uuid)}));
    facts_to_json(&event->facts, object);
    json_put_present(object, "schemaVersion", as_int_or_null(event->schema_version));
    json_put_present(object, "eventId", as_text(event->event_id));
    json_put_present(object, "agentId", as_text(event->agent_id));
    if (event->sequence != 0) {
        g_autofree char *digits = g_strdup_printf("%" PRId64, event->sequence);
        json_put(object, "sequence", as_text(digits));
    }
    if (event->catch_up)
        json_put(object, "catchUp", as_bool(true));
    if (event->redated)
        json_put(object, "redated", as_bool(true));
    return text_to_bytes(json_format(object));
}

void event_free(Event *event)
{
    if (event == NULL)
        return;
    facts_clear(&event->facts);
    g_free(event->appointment_uuid);
    g_free(event->event_id);
    g_free(event->agent_id);
    g_free(event);
}

FactSet event_stated_facts(const Event *event)
{
    if (event_type_ends_appointment(event->type))
        return facts_present(&event->facts);
    if (event->schema_version == 0)
        return facts_present(&event->facts) | PLUGIN_FACTS;
    return ALL_FACTS;
}

int64_t event_precedence(EventType type, int64_t version)
{
    return version * 4 + (type - EVENT_CREATED);
}

EventType event_type_of_precedence(int64_t precedence)
{
    return (EventType)(EVENT_CREATED + precedence % 4);
}

int64_t event_version_of_precedence(int64_t precedence)
{
    return precedence / 4;
}

bool event_is_exclusion(EventType type, const char *status)
{
    return type == EVENT_VOIDED && text_equal(status, EXCLUDED_STATUS);
}

const char *event_shown_status(EventType last, const char *status)
{
    if (last == EVENT_VOIDED && !event_is_exclusion(last, status))
        return "Voided";
    if (last == EVENT_CANCELLED && status_group_of(status) != STATUS_CANCELLED)
        return "Cancelled";
    return status;
}
