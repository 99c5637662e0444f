#include "common/protocol/site_command.h"

#include "common/base/text.h"
#include "common/protocol/wire.h"

GBytes *resync_format(const Resync *resync)
{
    g_autoptr(Json) object = json_from_fields(
        FIELDS({"schemaVersion", as_int(COMMAND_SCHEMA_VERSION)}, {"command", as_text("resync")},
               {"uuids", as_texts(resync->uuids)}, {"last", as_bool(resync->last)}));
    wire_put_decimal(object, "floor", resync->floor);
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
        {"schemaVersion", as_int(COMMAND_SCHEMA_VERSION)}, {"command", as_text("cancel")},
        {"requestId", as_text(request->request_id.text)},
        {"appointmentUuid", as_text(request->uuid)}, {"startDateTime", as_time(request->start)})));
}

static bool read_cancel(const Json *object, CancelRequest *request, GError **error)
{
    const char *uuid = json_string(json_member(object, "appointmentUuid"));
    if (!uuid_check("appointmentUuid", uuid, error))
        return false;
    g_strlcpy(request->uuid, uuid, sizeof request->uuid);
    return wire_read_word(object, "requestId", request->request_id.text, sizeof(Id), error) &&
           wire_read_instant(object, "startDateTime", &request->start, error);
}

bool site_command_parse(GBytes *body, SiteCommand *command, GError **error)
{
    *command = (SiteCommand){0};
    g_autoptr(Json) object = wire_open(body, "schemaVersion", COMMAND_SCHEMA_VERSION, error);
    if (object == NULL)
        return false;
    const char *name = json_string(json_member(object, "command"));
    if (text_equal(name, "cancel")) {
        command->kind = SITE_COMMAND_CANCEL;
        return read_cancel(object, &command->cancel, error);
    }
    if (text_equal(name, "terms")) {
        command->kind = SITE_COMMAND_TERMS;
        return terms_from_json(&command->terms, object, error);
    }
    if (text_equal(name, "resync"))
        return read_resync(object, &command->resync, error);
    return fail(error, ERROR_INVALID, "command: is not one that this agent knows");
}

void site_command_clear(SiteCommand *command)
{
    resync_clear(&command->resync);
    terms_clear(&command->terms);
}

static const char *const DECLINED[] = {"refused", "no_write_back", "moved", "begun"};

GBytes *declining_format(const Declining *declining)
{
    return text_to_bytes(json_format_fields(FIELDS(
        {"schemaVersion", as_int(COMMAND_SCHEMA_VERSION)},
        {"requestId", as_text(declining->request_id.text)},
        {"why", as_text(DECLINED[declining->why])}, {"detail", as_text(declining->detail)})));
}

bool declining_parse(GBytes *body, Declining *declining, GError **error)
{
    *declining = (Declining){0};
    g_autoptr(Json) object = wire_open(body, "schemaVersion", COMMAND_SCHEMA_VERSION, error);
    if (object == NULL)
        return false;
    int why = text_index(DECLINED, G_N_ELEMENTS(DECLINED), json_string(json_member(object, "why")));
    declining->why = why >= 0 ? (Declined)why : DECLINED_REFUSED;
    return wire_read_word(object, "requestId", declining->request_id.text, sizeof(Id), error) &&
           wire_read_word(object, "detail", declining->detail, sizeof declining->detail, error);
}
