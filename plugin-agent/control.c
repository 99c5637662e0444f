#include "plugin-agent/control.h"

#include "common/base/log.h"
#include "common/base/text.h"
#include "common/http/http_client.h"
#include "plugin-agent/export.h"
#include "plugin-agent/intake.h"
#include "plugin-agent/web.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

/* Through the folder's descriptor, since a socket's path may have only 107 bytes. */
static char *socket_path(int folder)
{
    return g_strdup_printf("/proc/self/fd/%d/control.sock", folder);
}

/* One event a line. */
static WebReply take_events(Agent *agent, GBytes *body)
{
    g_autofree char *text = text_from_bytes(body);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    g_autoptr(GPtrArray) events = g_ptr_array_new_with_free_func((GDestroyNotify)pushed_free);
    for (char **line = lines; *line != NULL && **line != '\0'; line++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(GBytes) bytes = text_to_bytes(g_strdup(*line));
        Pushed *event = intake_parse(agent->config, bytes, &error);
        if (event == NULL)
            return web_error(400, error->message);
        g_ptr_array_add(events, event);
    }
    return web_store_events(agent, events);
}

static WebReply release(Agent *agent)
{
    g_autoptr(GError) error = NULL;
    state_begin(agent->state);
    Metadata metadata = metadata_read(agent->state);
    metadata.released = metadata.held_back > 0;
    metadata_write(agent->state, &metadata);
    if (!state_commit(agent->state, &error))
        return web_error(503, error->message);
    if (!metadata.released)
        return web_error(409, "nothing is being held back");
    LOG_INFO("capture.released", {"vanished", as_int(metadata.held_back)});
    return web_json(200, FIELDS({"released", as_int(metadata.held_back)}));
}

static WebReply export(Agent *agent)
{
    g_autoptr(GMutexLocker) reading = g_mutex_locker_new(&agent->reading);
    g_autoptr(GMutexLocker) watching = g_mutex_locker_new(&agent->watching);
    g_autoptr(GError) error = NULL;
    agent->exporting = true;
    bool written = export_write(agent->state, &agent->found_by_read, &error);
    agent->found_by_read = 0;
    agent->exporting = false;
    return written ? web_json(200, FIELDS({"written", as_bool(true)}))
                   : web_error(503, error->message);
}

static WebReply serve(const WebRequest *request, void *context)
{
    Agent *agent = context;
    if (web_request_is(request, "GET", "/status"))
        return web_report(agent, "text/plain", report_in_words);
    if (web_request_is(request, "GET", "/status.json"))
        return web_report(agent, "application/json", report_as_json);
    if (web_request_is(request, "POST", "/events"))
        return take_events(agent, request->body);
    if (web_request_is(request, "POST", "/export"))
        return export(agent);
    if (web_request_is(request, "POST", "/release"))
        return release(agent);
    return web_error(404, "the running agent is another version; restart it");
}

HttpServer *control_listen(Agent *agent, GError **error)
{
    g_autofree char *path = socket_path(agent->state->folder_lock);
    const WebService service = {
        .handle = serve, .context = agent, .body_limit = CONTROL_BODY_LIMIT};
    HttpServer *server = http_server_listen_unix(path, service, error);
    if (server == NULL)
        g_prefix_error(error, "cannot make a socket in %s: ", agent->config->state_dir);
    return server;
}

static char *read_reply(const HttpResponse *response, GError **error)
{
    if (response->status / 100 == 2)
        return g_strdup(response->body->str);
    g_autoptr(Json) reply = json_parse(response->body->str, response->body->len, NULL);
    const char *message = json_string(json_member(reply, "error"));
    if (!response->request_left)
        error_set(error, ERROR_MISSING, "the agent is not running");
    else if (message != NULL)
        error_set(error, ERROR_UNAVAILABLE, "%s", message);
    else
        error_set(error, ERROR_UNAVAILABLE, "the agent did not answer: %s", response->failure);
    return NULL;
}

char *control_request(const AgentConfig *config, const char *path, const char *body, GError **error)
{
    int folder = open(config->state_dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0) {
        if (errno == ENOENT)
            error_set(error, ERROR_MISSING, "the agent is not running");
        else
            error_set(error, ERROR_DENIED, "cannot open %s: %s; run this as root or as its owner",
                      config->state_dir, g_strerror(errno));
        return NULL;
    }
    g_autofree char *url = g_strconcat("http://localhost", path, NULL);
    g_autoptr(HttpRequest) request = http_request_new(body != NULL ? "POST" : "GET", url);
    request->unix_socket = socket_path(folder);
    request->timeout = text_equal(path, "/export") ? HOUR : request->timeout;
    if (body != NULL)
        http_request_set_body(request, "application/x-ndjson", g_strdup(body));
    g_autoptr(HttpResponse) response = http_perform(request);
    close(folder);
    return read_reply(response, error);
}
