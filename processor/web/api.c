#include "processor/web/api.h"

#include "common/base/text.h"
#include "common/http/form.h"
#include "processor/store/catalogue.h"
#include "processor/web/api_call.h"
#include "processor/web/failure.h"

#include <inttypes.h>

typedef enum {
    FOR_OPERATORS,
    FOR_ANY_SCOPE, /* one tenant, or for an operator all */
    FOR_ONE_TENANT,
} Audience;

typedef struct {
    const char *method;
    const char *path;
    Audience audience;
    ApiHandler *handle;
} ApiRoute;

static const ApiRoute ROUTES[] = {
    {"GET", "me", FOR_ANY_SCOPE, api_me},
    {"GET", "overview", FOR_OPERATORS, api_overview},
    {"GET", "sites", FOR_ANY_SCOPE, api_sites},
    {"GET", "holds", FOR_ANY_SCOPE, api_holds},
    {"GET", "activity", FOR_ANY_SCOPE, api_activity},
    {"GET", "dead-letters", FOR_OPERATORS, api_dead_letters},
    {"GET", "rejected", FOR_OPERATORS, api_rejected},
    {"GET", "appointments", FOR_ONE_TENANT, api_appointments},
    {"GET", "calls", FOR_ONE_TENANT, api_calls},
    {"POST", "calls", FOR_ONE_TENANT, api_record_call},
    {"GET", "overdue", FOR_ONE_TENANT, api_overdue},
    {"GET", "attendance", FOR_ANY_SCOPE, api_attendance},
    {"GET", "trials", FOR_ANY_SCOPE, api_trials},
    {"POST", "search", FOR_ONE_TENANT, api_search},
    {"GET", "timeline", FOR_ONE_TENANT, api_timeline},
    {"GET", "replies", FOR_ANY_SCOPE, api_replies},
    {"POST", "replies/close", FOR_ANY_SCOPE, api_close_reply},
    {"GET", "opt-outs", FOR_ANY_SCOPE, api_opt_outs},
    {"POST", "opt-outs", FOR_ANY_SCOPE, api_add_opt_out},
    {"POST", "opt-outs/lift", FOR_ANY_SCOPE, api_lift_opt_out},
    {"GET", "alerts", FOR_ANY_SCOPE, api_alerts},
    {"POST", "alerts/acknowledge", FOR_ANY_SCOPE, api_acknowledge},
    {"GET", "findings", FOR_ANY_SCOPE, api_findings},
    {"POST", "clinical-events", FOR_ONE_TENANT, api_raise},
    {"POST", "sync-batches", FOR_ANY_SCOPE, api_import},
};

bool api_read_number(const ApiCall *call, const char *name, int64_t most, int64_t *number,
                     GError **error)
{
    const char *text = form_text(call->query, name);
    return text == NULL || g_ascii_string_to_signed(text, 10, 1, most, number, NULL) ||
           fail(error, ERROR_INVALID, "%s: must be a whole number from 1 to %" PRId64, name, most);
}

char *api_read_member(const ApiCall *call, const char *name, GError **error)
{
    g_autoptr(Json) body = json_parse_object(call->request->body, error);
    char *text = NULL;
    if (body != NULL && json_read_text(body, name, &text, error) && text == NULL)
        error_set(error, ERROR_INVALID, "%s: is missing", name);
    return text;
}

/* The one place that decides whose data a call may touch. Handlers use only `tenant`, and what
 * handle() hides of it. */
static bool set_scope(ApiCall *call, Audience audience, GError **error)
{
    const char *own = text_or_null(call->bearer.tenant_id);
    const char *asked = form_text(call->query, "tenant");
    if (own != NULL && (audience == FOR_OPERATORS || (asked != NULL && !text_equal(asked, own))))
        return fail(error, ERROR_DENIED, "this token is for %s only", own);

    call->tenant_id = own != NULL ? own : asked;
    call->tenant = NULL;
    if (call->tenant_id == NULL)
        return audience != FOR_ONE_TENANT || fail(error, ERROR_INVALID, "tenant: is missing");
    call->tenant = catalogue_tenant(call->store, call->tenant_id, error);
    return call->tenant != NULL;
}

static bool is_upload(const ApiRoute *route)
{
    return route != NULL && route->handle == api_import;
}

static bool handle(const ApiRoute *route, ApiCall *call, GError **error)
{
    g_autofree char *actor = g_strconcat("token ", call->bearer.name, NULL);
    bool is_staff = call->bearer.tenant_id[0] != '\0';
    g_autoptr(Hidden) hidden =
        is_staff ? hidden_new(call->store, call->tenant, call->bearer.programmes) : NULL;
    call->hidden = hidden;
    call->store->actor = actor;
    bool done = route->handle(call, error);
    call->store->actor = NULL;
    call->hidden = NULL;
    return done;
}

static bool serve(Store *store, const ApiRoute *route, ApiCall *call, GError **error)
{
    call->store = store;
    json_free(call->answer);
    call->answer = json_from_fields(NULL);
    if (!tokens_find(store, web_bearer_token(call->request), &call->bearer, error))
        return false;
    if (call->bearer.name[0] == '\0')
        return true;
    return set_scope(call, route->audience, error) &&
           (is_upload(route) || handle(route, call, error));
}

static const ApiRoute *find_route(const WebRequest *request)
{
    for (size_t i = 0; i < G_N_ELEMENTS(ROUTES); i++) {
        g_autofree char *path = g_strconcat(API_ROOT, ROUTES[i].path, NULL);
        if (web_request_is(request, ROUTES[i].method, path))
            return &ROUTES[i];
    }
    return NULL;
}

WebReply api_serve(StorePool *pool, const WebRequest *request)
{
    g_autoptr(GPtrArray) query = form_new();
    const ApiRoute *route = find_route(request);
    ApiCall call = {.request = request, .query = query};
    if (route == NULL)
        return web_error(404, "there is no such route; /openapi.json lists them");

    g_autoptr(GError) error = NULL;
    g_autoptr(PooledStore) store =
        form_parse(query, web_query(request), &error) ? store_pool_take(pool, &error) : NULL;
    bool done = store != NULL && STORE_TRANSACT(store, &error, serve, route, &call);
    /* An upload is too long for one transaction, and makes its own. */
    if (done && is_upload(route) && call.bearer.name[0] != '\0')
        done = handle(route, &call, &error);
    g_autoptr(Json) answer = call.answer;
    if (!done)
        return failure_reply(error);
    if (call.bearer.name[0] == '\0')
        return web_error(401, "the token is missing, wrong, expired or revoked; ask for a new one");
    return (WebReply){200, "application/json", json_format(answer)};
}

/* Its name is empty unless the token is good. */
static Bearer bearer_of(StorePool *pool, const WebRequest *request)
{
    Bearer bearer;
    g_autoptr(PooledStore) store = store_pool_take(pool, NULL);
    if (store == NULL ||
        !STORE_TRANSACT(store, NULL, tokens_find, web_bearer_token(request), &bearer))
        return (Bearer){0};
    return bearer;
}

bool api_is_operator(StorePool *pool, const WebRequest *request)
{
    Bearer bearer = bearer_of(pool, request);
    return bearer.name[0] != '\0' && bearer.tenant_id[0] == '\0';
}

bool api_is_upload(StorePool *pool, const WebRequest *request)
{
    return is_upload(find_route(request)) && bearer_of(pool, request).name[0] != '\0';
}
