#include "common/protocol/site_command.h"

#include "common/protocol/facts.h"
#include "common/base/text.h"

#include <inttypes.h>
#include <string.h>

#define LONGEST_INTERVAL_MS (30 * DAY / MILLISECOND)

int64_t tally_term(const char *uuid, int64_t sequence)
{
    g_autofree char *text = g_strdup_printf("%s %" PRId64, uuid, sequence);
    return digest_number(crypto_hash(text, strlen(text)));
}

static void put_decimal(Json *object, const char *name, int64_t number)
{
    g_autofree char *digits = g_strdup_printf("%" PRId64, number);
    json_put(object, name, as_text(digits));
}

GBytes *heartbeat_format(const Heartbeat *heartbeat)
{
    g_autoptr(Json) object = json_from_fields(FIELDS(
        {"schemaVersion", as_int(SYNC_SCHEMA_VERSION)},
        {"agentId", as_text(heartbeat->agent_id.text)}, {"runId", as_text(heartbeat->run_id.text)},
        {"version", as_text(heartbeat->version)}, {"configId", as_text(heartbeat->config_id.text)},
        {"keyId", as_text(heartbeat->key_id.text)}, {"writeBack", as_bool(heartbeat->write_back)},
        {"timestamp", as_time(heartbeat->clock)},
        {"intervalMs", as_int(heartbeat->interval / MILLISECOND)},
        {"readIntervalMs", as_int(heartbeat->read_interval / MILLISECOND)},
        {"backlog", as_int(heartbeat->backlog)}, {"heldBack", as_int(heartbeat->held_back)},
        {"lastRead", as_time(heartbeat->last_read)}, {"cutoff", as_time(heartbeat->cutoff)},
        {"count", as_int(heartbeat->tally.count)}));
    put_decimal(object, "digest", heartbeat->tally.digest);
    return text_to_bytes(json_format(object));
}

static Json *parse_versioned(GBytes *body, GError **error)
{
    g_autoptr(Json) object = json_parse_object(body, error);
    int64_t version = 0;
    if (object == NULL || !json_read_count(object, "schemaVersion", G_MAXINT, &version, error))
        return NULL;
    if (version == SYNC_SCHEMA_VERSION)
        return g_steal_pointer(&object);
    error_set(error, ERROR_INVALID, "schemaVersion: this release reads %d only; upgrade it",
              SYNC_SCHEMA_VERSION);
    return NULL;
}

static bool read_word(const Json *object, const char *name, char *word, size_t size, GError **error)
{
    g_autofree char *text = NULL;
    if (!json_read_text(object, name, &text, error))
        return false;
    if (text != NULL && (!g_str_is_ascii(text) || g_strlcpy(word, text, size) >= size))
        return fail(error, ERROR_INVALID, "%s: must be at most %zu ASCII characters", name,
                    size - 1);
    return true;
}

static bool read_instant(const Json *object, const char *name, Instant *instant, GError **error)
{
    WrittenTime time = {0};
    if (!json_read_time(object, name, &time, error))
        return false;
    *instant = time.at;
    return true;
}

static bool read_interval(const Json *object, const char *name, Duration *interval, GError **error)
{
    if (!json_read_count(object, name, LONGEST_INTERVAL_MS, interval, error))
        return false;
    *interval *= MILLISECOND;
    return true;
}

bool heartbeat_parse(GBytes *body, Heartbeat *heartbeat, GError **error)
{
    *heartbeat = (Heartbeat){0};
    g_autoptr(Json) object = parse_versioned(body, error);
    return object != NULL &&
           read_word(object, "agentId", heartbeat->agent_id.text, sizeof(Id), error) &&
           read_word(object, "runId", heartbeat->run_id.text, sizeof(Id), error) &&
           read_word(object, "configId", heartbeat->config_id.text, sizeof(Id), error) &&
           read_word(object, "version", heartbeat->version, sizeof heartbeat->version, error) &&
           read_word(object, "keyId", heartbeat->key_id.text, sizeof(Id), error) &&
           json_read_bool(object, "writeBack", &heartbeat->write_back, error) &&
           read_instant(object, "timestamp", &heartbeat->clock, error) &&
           read_instant(object, "lastRead", &heartbeat->last_read, error) &&
           read_instant(object, "cutoff", &heartbeat->cutoff, error) &&
           read_interval(object, "intervalMs", &heartbeat->interval, error) &&
           read_interval(object, "readIntervalMs", &heartbeat->read_interval, error) &&
           json_read_count(object, "backlog", G_MAXINT, &heartbeat->backlog, error) &&
           json_read_count(object, "heldBack", G_MAXINT, &heartbeat->held_back, error) &&
           json_read_count(object, "count", G_MAXINT, &heartbeat->tally.count, error) &&
           json_read_count(object, "digest", INT64_MAX, &heartbeat->tally.digest, error);
}

GBytes *resync_format(const Resync *resync)
{
    g_autoptr(Json) object = json_from_fields(
        FIELDS({"schemaVersion", as_int(SYNC_SCHEMA_VERSION)}, {"command", as_text("resync")},
               {"uuids", as_texts(resync->uuids)}, {"last", as_bool(resync->last)}));
    put_decimal(object, "floor", resync->floor);
    return text_to_bytes(json_format(object));
}

static bool read_resync(const Json *object, Resync *resync, GError **error)
{
    resync->uuids = g_ptr_array_new_with_free_func(g_free);
    const Json *uuids = json_member(object, "uuids");
    for (size_t i = 0; i < json_length(uuids); i++) {
        const char *uuid = json_string(json_item(uuids, i));
        if (!uuid_check("uuids", uuid, error))
            return false;
        g_ptr_array_add(resync->uuids, g_strdup(uuid));
    }
    return json_read_count(object, "floor", INSTANT_MAX, &resync->floor, error) &&
           json_read_bool(object, "last", &resync->last, error);
}

void resync_clear(Resync *resync)
{
    g_clear_pointer(&resync->uuids, g_ptr_array_unref);
}

GBytes *cancel_request_format(const CancelRequest *request)
{
    return text_to_bytes(json_format_fields(FIELDS(
        {"schemaVersion", as_int(SYNC_SCHEMA_VERSION)}, {"command", as_text("cancel")},
        {"requestId", as_text(request->request_id.text)},
        {"appointmentUuid", as_text(request->uuid)}, {"startDateTime", as_time(request->start)})));
}

static bool read_cancel(const Json *object, CancelRequest *request, GError **error)
{
    const char *uuid = json_string(json_member(object, "appointmentUuid"));
    if (!uuid_check("appointmentUuid", uuid, error))
        return false;
    g_strlcpy(request->uuid, uuid, sizeof request->uuid);
    return read_word(object, "requestId", request->request_id.text, sizeof(Id), error) &&
           read_instant(object, "startDateTime", &request->start, error);
}

bool site_command_parse(GBytes *body, SiteCommand *command, GError **error)
{
    *command = (SiteCommand){0};
    g_autoptr(Json) object = parse_versioned(body, error);
    if (object == NULL)
        return false;
    const char *name = json_string(json_member(object, "command"));
    command->is_cancel = text_equal(name, "cancel");
    if (command->is_cancel)
        return read_cancel(object, &command->cancel, error);
    if (text_equal(name, "resync"))
        return read_resync(object, &command->resync, error);
    return fail(error, ERROR_INVALID, "command: is not one that this agent knows");
}

void site_command_clear(SiteCommand *command)
{
    resync_clear(&command->resync);
}

static const char *const DECLINED[] = {"refused", "no_write_back", "moved", "begun"};

GBytes *declining_format(const Declining *declining)
{
    return text_to_bytes(json_format_fields(FIELDS(
        {"schemaVersion", as_int(SYNC_SCHEMA_VERSION)},
        {"requestId", as_text(declining->request_id.text)},
        {"why", as_text(DECLINED[declining->why])}, {"detail", as_text(declining->detail)})));
}

bool declining_parse(GBytes *body, Declining *declining, GError **error)
{
    *declining = (Declining){0};
    g_autoptr(Json) object = parse_versioned(body, error);
    if (object == NULL)
        return false;
    int why = text_index(DECLINED, G_N_ELEMENTS(DECLINED), json_string(json_member(object, "why")));
    declining->why = why >= 0 ? (Declined)why : DECLINED_REFUSED;
    return read_word(object, "requestId", declining->request_id.text, sizeof(Id), error) &&
           read_word(object, "detail", declining->detail, sizeof declining->detail, error);
}
