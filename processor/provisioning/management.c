#include "processor/provisioning/management.h"

#include "common/http/http_client.h"

#define NOT_FOUND 404

Management *management_new(const CentreConfig *config, const BrokerConfig *broker, GError **error)
{
    if (!broker_config_require(broker, error))
        return NULL;
    if (broker->admin_url == NULL) {
        error_set(error, ERROR_USAGE,
                  "%s_admin_url is not set (https://user:password@host:15671, the broker's "
                  "management API)",
                  broker->name);
        return NULL;
    }
    g_autoptr(Endpoint) api = endpoint_parse(broker->admin_url, "https,http", error);
    if (api == NULL || !endpoint_check_secure(api, config->allow_plaintext, error)) {
        g_prefix_error(error, "%s_admin_url: ", broker->name);
        return NULL;
    }
    Management *management = g_new(Management, 1);
    *management = (Management){broker, config->ca_file, g_steal_pointer(&api),
                               broker_vhost(broker->target.endpoints->pdata[0])};
    return management;
}

void management_free(Management *management)
{
    if (management == NULL)
        return;
    endpoint_free(management->api);
    g_free(management);
}

static HttpRequest *request_for(const Management *management, const char *method,
                                const char *const *path, const char *query)
{
    const Endpoint *api = management->api;
    g_autoptr(GString) url = g_string_new(NULL);
    g_string_printf(url, "%s://%s/%s", api->scheme, api->label, api->path);
    if (g_str_has_suffix(url->str, "/"))
        g_string_truncate(url, url->len - 1);
    if (!g_str_has_suffix(url->str, "/api"))
        g_string_append(url, "/api");
    for (const char *const *part = path; *part != NULL; part++)
        g_string_append_uri_escaped(g_string_append_c(url, '/'), *part, NULL, FALSE);
    if (query != NULL)
        g_string_append_printf(url, "?%s", query);

    HttpRequest *request = http_request_new(method, url->str);
    request->user = g_strdup(api->user);
    request->password = g_strdup(api->password);
    request->ca_file = g_strdup(management->ca_file);
    return request;
}

static bool check_response(const Management *management, const HttpResponse *response,
                           const char *what, GError **error)
{
    const Endpoint *api = management->api;
    const char *name = management->broker->name;
    if (response->status / 100 == 2)
        return true;
    if (response->status == 0)
        return fail(error, ERROR_UNAVAILABLE,
                    "cannot reach the management API at %s: %s; check %s_admin_url, and "
                    "`rabbitmq-plugins enable rabbitmq_management`",
                    api->label, response->failure, name);
    if (response->status == 401 || response->status == 403)
        return fail(error, ERROR_DENIED,
                    "the management API at %s does not let this login manage %s; check the "
                    "password in %s_admin_url, and `rabbitmqctl set_user_tags %s administrator`",
                    api->label, what, name, api->user != NULL ? api->user : "USER");
    g_autoptr(Json) reply = json_parse(response->body->str, response->body->len, NULL);
    const char *reason = json_string(json_member(reply, "reason"));
    return fail(error, ERROR_UNAVAILABLE,
                "the management API at %s answered HTTP %ld about %s (%.200s); check %s_admin_url",
                api->label, response->status, what, reason != NULL ? reason : "no reason given",
                name);
}

bool management_get(const Management *management, const char *const *path, const char *query,
                    Json **found, GError **error)
{
    g_autoptr(HttpRequest) request = request_for(management, "GET", path, query);
    g_autoptr(HttpResponse) response = http_perform(request);
    if (response->status == NOT_FOUND)
        return true;
    if (!check_response(management, response, path[0], error))
        return false;
    *found = json_parse(response->body->str, response->body->len, NULL);
    return *found != NULL ||
           fail(error, ERROR_UNAVAILABLE, "%s is not RabbitMQ's management API; check %s_admin_url",
                management->api->label, management->broker->name);
}

bool management_put(const Management *management, const char *const *path, Json *body,
                    GError **error)
{
    g_autoptr(HttpRequest) request = request_for(management, "PUT", path, NULL);
    http_request_set_body(request, "application/json", json_format(body));
    json_free(body);
    g_autoptr(HttpResponse) response = http_perform(request);
    return check_response(management, response, path[0], error);
}

bool management_delete(const Management *management, const char *const *path, const char *query,
                       GError **error)
{
    g_autoptr(HttpRequest) request = request_for(management, "DELETE", path, query);
    g_autoptr(HttpResponse) response = http_perform(request);
    return response->status == NOT_FOUND || check_response(management, response, path[0], error);
}
