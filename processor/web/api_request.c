#include "processor/web/api_request.h"

#include "common/base/text.h"
#include "common/http/form.h"
#include "processor/store/access/audit.h"
#include "processor/store/tenant/catalogue.h"

#define MOST_IDS 100

RowSink api_rows(ApiRequest *api, const char *fields, int64_t usual_limit)
{
    return row_page_begin(&api->page, api->answer, fields, usual_limit);
}

bool api_answer_with(ApiRequest *api, CentreFigure figure, GError **error)
{
    Json *answer = centre_figure_get(api->store, figure, error);
    if (answer == NULL)
        return false;
    json_free(api->answer);
    api->answer = answer;
    return true;
}

RowSink api_figure_rows(ApiRequest *api)
{
    json_put(api->answer, "countedAt", as_time(NEVER));
    return json_put_rows(api->answer, "rows");
}

bool api_read_number(const ApiRequest *api, const char *name, int64_t most, int64_t *number,
                     GError **error)
{
    return form_read_number(api->query, name, 1, most, number, error);
}

bool api_query_is(const ApiRequest *api, const char *name, const char *value)
{
    return text_equal(form_text(api->query, name), value);
}

/* Borrowed. NULL if the body is no JSON object. */
static const Json *api_body(ApiRequest *api, GError **error)
{
    if (api->body == NULL)
        api->body = json_parse_object(api->request->body, error);
    return api->body;
}

bool api_read_optional(ApiRequest *api, const char *name, char **text, GError **error)
{
    return api_body(api, error) != NULL && json_read_text(api->body, name, text, error);
}

char *api_read_member(ApiRequest *api, const char *name, GError **error)
{
    char *text = NULL;
    if (api_read_optional(api, name, &text, error) && text == NULL)
        error_set(error, ERROR_INVALID, "%s: is missing", name);
    return text;
}

bool api_read_flag(ApiRequest *api, const char *name, bool *truth, GError **error)
{
    return api_body(api, error) != NULL && json_read_bool(api->body, name, truth, error);
}

/* Ids are in hex, and their columns take nothing but ASCII. */
static bool add_id(GPtrArray *ids, const char *id, GError **error)
{
    if (id == NULL || !g_str_is_ascii(id) || ids->len == MOST_IDS)
        return fail(error, ERROR_INVALID, "ids: takes 1 to %d ids, as a list has them", MOST_IDS);
    g_ptr_array_add(ids, g_strdup(id));
    return true;
}

GPtrArray *api_read_ids(ApiRequest *api, GError **error)
{
    if (api_body(api, error) == NULL)
        return NULL;
    const Json *given = json_member(api->body, "ids");
    g_autoptr(GPtrArray) ids = g_ptr_array_new_with_free_func(g_free);
    if (!json_is_array(given) || json_length(given) == 0) {
        g_autofree char *id = api_read_member(api, "id", error);
        return id != NULL && add_id(ids, id, error) ? g_steal_pointer(&ids) : NULL;
    }
    for (size_t i = 0; i < json_length(given); i++)
        if (!add_id(ids, json_string(json_item(given, i)), error))
            return NULL;
    return g_steal_pointer(&ids);
}

bool api_note_look(const ApiRequest *api, const char *action, const char *detail, GError **error)
{
    return audit_note_look(api->store, action, api->tenant_id, detail, error);
}

NamedVisit api_named_visit(const ApiRequest *api, const char *uuid)
{
    return (NamedVisit){api->tenant_id, uuid, api->hidden};
}

GPtrArray *api_tenant_ids(const ApiRequest *api)
{
    const char *group = form_text(api->query, "group");
    g_autoptr(GPtrArray) covered = catalogue_ids_covered(api->store, api->visitor.access);
    GPtrArray *ids = g_ptr_array_new();
    for (guint i = 0; i < covered->len; i++) {
        const Tenant *tenant = catalogue_any_tenant(api->store, covered->pdata[i], NULL);
        if ((api->tenant_id == NULL || text_equal(api->tenant_id, tenant->id)) &&
            (group == NULL || text_list_has(tenant->groups, group)))
            g_ptr_array_add(ids, tenant->id);
    }
    return ids;
}
