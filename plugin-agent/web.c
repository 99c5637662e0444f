#include "plugin-agent/web.h"

#include "common/base/metrics.h"
#include "plugin-agent/intake.h"

WebReply web_report(Agent *agent, const char *type, char *(*format)(const Report *))
{
    g_auto(Report) report = {0};
    g_autoptr(GError) error = NULL;
    if (!report_from_agent(&report, agent, &error))
        return web_error(503, error->message);
    return (WebReply){200, type, .body = format(&report)};
}

WebReply web_store_events(Agent *agent, const GPtrArray *events)
{
    g_autoptr(GError) error = NULL;
    if (!intake_store(agent->state, events, &error))
        return web_error(503, error->message);
    return web_json(202, FIELDS({"accepted", as_int(events->len)}));
}

static bool may_push(const AgentConfig *config, const WebRequest *request)
{
    /* A web page open on this machine can also post to loopback; a browser always names it. */
    if (config->intake_token == NULL)
        return request->from_this_machine && web_header(request, "origin") == NULL;
    const char *token = web_bearer_token(request);
    return token != NULL && crypto_same_text(token, config->intake_token);
}

static WebReply take_event(Agent *agent, const WebRequest *request)
{
    if (!may_push(agent->config, request))
        return web_error(401, "send the agent's intake_token as Authorization: Bearer TOKEN");
    g_autoptr(GError) error = NULL;
    Pushed *event = intake_parse(agent->config, request->body, &error);
    if (event == NULL)
        return web_error(400, error->message);
    g_autoptr(GPtrArray) events = g_ptr_array_new_with_free_func((GDestroyNotify)pushed_free);
    g_ptr_array_add(events, event);
    return web_store_events(agent, events);
}

WebReply web_serve(const WebRequest *request, void *context)
{
    Agent *agent = context;
    if (web_request_is(request, "POST", "/events"))
        return take_event(agent, request);
    if (web_request_is(request, "GET", "/metrics"))
        return web_report(agent, METRICS_TYPE, report_as_metrics);
    return web_health(request);
}
