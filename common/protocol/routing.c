#include "common/protocol/routing.h"

#include "common/base/text.h"
#include "common/protocol/clinical.h"

#include <string.h>

bool tenant_id_check(const char *id, GError **error)
{
    size_t length = strlen(id);
    if (g_ascii_isalnum(id[0]) && length <= TENANT_ID_LIMIT &&
        strspn(id, "abcdefghijklmnopqrstuvwxyz0123456789_-") == length)
        return true;
    return fail(error, ERROR_INVALID,
                "\"%.80s\" is not a valid id; use up to %d of a-z, 0-9, - and _, starting with a "
                "letter or digit",
                id, TENANT_ID_LIMIT);
}

char *routing_key_format(const char *tenant, const char *event)
{
    const char *prefix =
        clinical_type_from_name(event) != CLINICAL_NONE ? "clinical." : "appointment.";
    return g_strconcat(prefix, tenant, ".", event, NULL);
}

bool routing_key_parse(const char *key, Route *route, GError **error)
{
    *route = (Route){0};
    g_auto(GStrv) parts = g_strsplit(key, ".", 4);
    guint count = g_strv_length(parts);
    if (count >= 2 && tenant_id_check(parts[1], NULL))
        g_strlcpy(route->tenant, parts[1], sizeof route->tenant);
    route->is_clinical = text_equal(parts[0], "clinical");
    if (count != 3 || (!route->is_clinical && !text_equal(parts[0], "appointment")) ||
        route->tenant[0] == '\0')
        return fail(error, ERROR_INVALID, "routing key: must be appointment.<tenant>.<EVENT>");
    g_strlcpy(route->event, parts[2], sizeof route->event);
    return true;
}
