#include "processor/web/api_request.h"

#include "common/base/text.h"
#include "common/http/form.h"
#include "processor/store/access/audit.h"
#include "processor/store/tenant/catalogue.h"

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

char *api_read_member(const ApiRequest *api, const char *name, GError **error)
{
    char *text = NULL;
    g_autoptr(Json) body = json_parse_object(api->request->body, error);
    if (body != NULL && json_read_text(body, name, &text, error) && text == NULL)
        error_set(error, ERROR_INVALID, "%s: is missing", name);
    return text;
}

bool api_note_look(const ApiRequest *api, const char *action, const char *detail, GError **error)
{
    return audit_note_look(api->store, action, api->tenant_id, detail, error);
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
