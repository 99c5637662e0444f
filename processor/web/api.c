#include "processor/web/api.h"

#include "common/http/form.h"
#include "processor/store/tenant/catalogue.h"
#include "processor/views/patient/shown.h"
#include "processor/web/api_actions.h"
#include "processor/web/failure.h"

/* clang-format off */
const ApiRoute API_ROUTES[] = {
    {"POST", "sign-in",                ROLE_DESK,     SCOPE_NOBODY,  IN_ONE_TRANSACTION, api_sign_in},
    {"POST", "sign-out",               ROLE_DESK,     SCOPE_NOBODY,  IN_ONE_TRANSACTION, api_sign_out},
    {"GET",  "me",                     ROLE_DESK,     SCOPE_COVERED, ONLY_READS,         api_me},
    {"GET",  "sites",                  ROLE_DESK,     SCOPE_COVERED, ONLY_READS,         api_sites},
    {"GET",  "attendance",             ROLE_DESK,     SCOPE_COVERED, ONLY_READS,         api_attendance},
    {"GET",  "trials",                 ROLE_DESK,     SCOPE_COVERED, ONLY_READS,         api_trials},
    {"GET",  "holds",                  ROLE_DESK,     SCOPE_ANY,     ONLY_READS,         api_holds},
    {"GET",  "activity",               ROLE_DESK,     SCOPE_ANY,     ONLY_READS,         api_activity},
    {"GET",  "unreached",              ROLE_DESK,     SCOPE_ANY,     ONLY_READS,         api_unreached},
    {"GET",  "appointments",           ROLE_DESK,     SCOPE_ONE,     ONLY_READS,         api_appointments},
    {"GET",  "calls",                  ROLE_DESK,     SCOPE_ONE,     ONLY_READS,         api_calls},
    {"GET",  "overdue",                ROLE_DESK,     SCOPE_ONE,     ONLY_READS,         api_overdue},
    {"POST", "search",                 ROLE_DESK,     SCOPE_ONE,     ONLY_READS,         api_search},
    {"GET",  "timeline",               ROLE_DESK,     SCOPE_ONE,     ONLY_READS,         api_timeline},
    {"GET",  "replies",                ROLE_DESK,     SCOPE_ANY,     ONLY_READS,         api_replies},
    {"GET",  "threads",                ROLE_DESK,     SCOPE_ANY,     ONLY_READS,         api_threads},
    {"GET",  "opt-outs",               ROLE_DESK,     SCOPE_ANY,     ONLY_READS,         api_opt_outs},
    {"POST", "opt-outs/check",         ROLE_DESK,     SCOPE_ANY,     ONLY_READS,         api_check_opt_out},
    {"GET",  "alerts",                 ROLE_DESK,     SCOPE_ANY,     ONLY_READS,         api_alerts},
    {"GET",  "findings",               ROLE_DESK,     SCOPE_ANY,     ONLY_READS,         api_findings},
    {"POST", "clinical-events",        ROLE_DESK,     SCOPE_ONE,     IN_ONE_TRANSACTION, api_raise},
    {"POST", "sync-batches",           ROLE_DESK,     SCOPE_ANY,     IN_ITS_OWN,         api_import},
    {"GET",  "announcements",          ROLE_DESK,     SCOPE_ONE,     ONLY_READS,         api_announcements},
    {"GET",  "people",                 ROLE_LEAD,     SCOPE_COVERED, ONLY_READS,         api_people},
    {"GET",  "overview",               ROLE_OPERATOR, SCOPE_ANY,     ONLY_READS,         api_overview},
    {"GET",  "dead-letters",           ROLE_OPERATOR, SCOPE_ANY,     ONLY_READS,         api_dead_letters},
    {"GET",  "rejected",               ROLE_OPERATOR, SCOPE_ANY,     ONLY_READS,         api_rejected},
    {0},
};
/* clang-format on */

static char *only_tenant(const Store *store, const Access *access)
{
    if (access->role == ROLE_OPERATOR)
        return NULL;
    g_autoptr(GPtrArray) covered = catalogue_ids_covered(store, access);
    return covered->len == 1 ? g_strdup(covered->pdata[0]) : NULL;
}

/* The one place that decides whose data a request may touch. Handlers use only `tenant`, what
 * handle() hides of it, and api_tenant_ids(). */
static bool set_scope(ApiRequest *api, const ApiRoute *route, GError **error)
{
    const Access *access = api->visitor.access;
    bool is_operator = access->role == ROLE_OPERATOR;
    const char *asked = form_text(api->query, "tenant");
    const Tenant *named = asked != NULL ? catalogue_any_tenant(api->store, asked, NULL) : NULL;
    if (access->role < route->least)
        return fail(error, ERROR_DENIED, "that takes the role %s", role_name(route->least));
    if (!is_operator && asked != NULL && (named == NULL || !access_covers(access, named)))
        return fail(error, ERROR_DENIED, "you have no access to that clinic");

    g_free(api->tenant_id);
    api->tenant_id = asked != NULL ? g_strdup(asked) : only_tenant(api->store, access);
    api->tenant = NULL;
    if (api->tenant_id == NULL)
        return route->scope == SCOPE_COVERED || (route->scope == SCOPE_ANY && is_operator) ||
               fail(error, ERROR_INVALID, "tenant: is missing");
    api->tenant = catalogue_tenant(api->store, api->tenant_id, error);
    return api->tenant != NULL;
}

static bool handle(const ApiRoute *route, ApiRequest *api, GError **error)
{
    const Access *access = api->visitor.access;
    g_autofree char *actor = visitor_actor(&api->visitor);
    g_autoptr(Hidden) hidden = access->role != ROLE_OPERATOR && api->tenant != NULL
                                   ? hidden_new(api->store, api->tenant, access->programmes)
                                   : NULL;
    api->hidden = hidden;
    api->store->actor = actor;
    bool done = route->handle(api, error);
    row_page_finish(&api->page, api->answer);
    if (done && route->work != IN_ITS_OWN)
        done = shown_note_rows(api->store, route->path, api->tenant_id,
                               json_member(api->answer, "rows"), error);
    api->store->actor = NULL;
    api->hidden = NULL;
    return done;
}

static bool serve(Store *store, const ApiRoute *route, ApiRequest *api, GError **error)
{
    api->store = store;
    json_free(api->answer);
    api->answer = json_from_fields(NULL);
    if (route->scope == SCOPE_NOBODY)
        return visitor_check_not_forged(api->request, error) && route->handle(api, error);
    if (!visitor_identify(store, api->request, &api->visitor, error))
        return false;
    return api->visitor.access == NULL ||
           (set_scope(api, route, error) &&
            row_page_read(&api->page, api->request, api->query, error) &&
            (route->work == IN_ITS_OWN || handle(route, api, error)));
}

static bool perform_action(ApiRequest *api, GError **error)
{
    return api_action_perform(api_action_of(api->request), api, error);
}

static const ApiRoute *find_route(const WebRequest *request)
{
    for (const ApiRoute *route = API_ROUTES; route->path != NULL; route++) {
        g_autofree char *path = g_strconcat(API_ROOT, route->path, NULL);
        if (web_request_is(request, route->method, path))
            return route;
    }
    return NULL;
}

static void api_request_clear(ApiRequest *api)
{
    visitor_clear(&api->visitor);
    row_page_clear(&api->page);
    g_free(api->tenant_id);
    json_free(api->answer);
    g_free(api->set_cookie);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ApiRequest, api_request_clear)

WebReply api_serve(StorePool *pool, const WebRequest *request)
{
    g_autoptr(GPtrArray) query = form_new();
    const Action *action = api_action_of(request);
    const ApiRoute *route = action != NULL
                                ? &(ApiRoute){"POST",        action->route, action->role,
                                              action->scope, IN_ITS_OWN,    perform_action}
                                : find_route(request);
    g_auto(ApiRequest) api = {.request = request, .query = query};
    if (route == NULL)
        return web_error(404, "there is no such route; /openapi.json lists them");

    g_autoptr(GError) error = NULL;
    g_autoptr(PooledStore) store =
        form_parse(query, web_query(request), &error) ? store_pool_take(pool, &error) : NULL;
    TransactionKind kind =
        route->work == IN_ONE_TRANSACTION ? TRANSACTION_SHARED : TRANSACTION_READING;
    if (store == NULL || !STORE_RUN(kind, store, &error, serve, route, &api))
        return failure_reply(error);
    bool is_known = api.visitor.access != NULL;
    if (!is_known && route->scope != SCOPE_NOBODY)
        return web_error(401, "the token or sign-in is missing, wrong, expired or revoked; ask for "
                              "a new one");
    if (is_known && route->work == IN_ITS_OWN && !handle(route, &api, &error))
        return failure_reply(error);
    return (WebReply){200, "application/json", json_format(api.answer),
                      g_steal_pointer(&api.set_cookie)};
}

/* False unless the visitor is known, and has at least that role. */
static bool has_role(StorePool *pool, const WebRequest *request, Role least)
{
    g_auto(Visitor) visitor = {0};
    g_autoptr(PooledStore) store = store_pool_take(pool, NULL);
    return store != NULL && STORE_READ(store, NULL, visitor_identify, request, &visitor) &&
           visitor.access != NULL && visitor.access->role >= least;
}

bool api_is_operator(StorePool *pool, const WebRequest *request)
{
    return has_role(pool, request, ROLE_OPERATOR);
}

bool api_is_upload(StorePool *pool, const WebRequest *request)
{
    const ApiRoute *route = find_route(request);
    return route != NULL && route->handle == api_import && has_role(pool, request, route->least);
}
