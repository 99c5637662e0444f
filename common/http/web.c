#include "common/http/web.h"

#include "common/base/dependency.h"
#include "common/base/json.h"
#include "common/base/stop.h"
#include "common/base/text.h"

#include <string.h>

const char *web_header(const WebRequest *request, const char *name)
{
    return g_hash_table_lookup(request->headers, name);
}

const char *web_bearer_token(const WebRequest *request)
{
    static const char SCHEME[] = "Bearer ";
    const char *authorization = web_header(request, "authorization");
    if (authorization == NULL || g_ascii_strncasecmp(authorization, SCHEME, strlen(SCHEME)) != 0)
        return NULL;
    return authorization + strlen(SCHEME);
}

char *web_cookie(const WebRequest *request, const char *name)
{
    const char *header = web_header(request, "cookie");
    g_auto(GStrv) pairs = g_strsplit(header != NULL ? header : "", ";", -1);
    g_autofree char *start = g_strconcat(name, "=", NULL);
    for (char **pair = pairs; *pair != NULL; pair++)
        if (g_str_has_prefix(g_strstrip(*pair), start))
            return g_strdup(*pair + strlen(start));
    return NULL;
}

const char *web_query(const WebRequest *request)
{
    const char *mark = strchr(request->target, '?');
    return mark != NULL ? mark + 1 : "";
}

bool web_request_is(const WebRequest *request, const char *method, const char *path)
{
    const char *asked = text_equal(request->method, "HEAD") ? "GET" : request->method;
    return text_equal(asked, method) && text_equal(request->path, path);
}

WebReply web_json(unsigned status, const Field *fields)
{
    g_autofree char *json = json_format_fields(fields);
    return (WebReply){status, "application/json", .body = g_strconcat(json, "\n", NULL)};
}

WebReply web_error(unsigned status, const char *message)
{
    return web_json(status, FIELDS({"error", as_text(message)}));
}

WebReply web_health(const WebRequest *request)
{
    if (web_request_is(request, "GET", "/health/live"))
        return web_json(200, FIELDS({"status", as_text("live")}));
    if (!web_request_is(request, "GET", "/health/ready"))
        return web_error(404, "there is no such route");
    if (stop_requested())
        return web_json(503, FIELDS({"status", as_text("stopping")}));
    g_autoptr(GPtrArray) down = dependencies_down();
    if (down->len > 0)
        return web_json(503, FIELDS({"status", as_text("waiting")}, {"down", as_texts(down)}));
    return web_json(200, FIELDS({"status", as_text("ready")}));
}
