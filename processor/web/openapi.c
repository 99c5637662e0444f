#include "processor/web/openapi.h"

#include "processor/web/api.h"
#include "processor/web/api_actions.h"

static Json *literal(const char *text)
{
    return json_parse(text, strlen(text), NULL);
}

static void describe_parameter(Json *properties, const Parameter *parameter)
{
    const char *form = parameter->form;
    g_autofree char *member = api_parameter_name(parameter);
    Json *schema = json_add_object(properties, member);
    const char *scalar = form == NULL ? "boolean" : "string";
    const char *otherwise = api_parameter_is_list(parameter) ? "array" : scalar;
    json_put(schema, "type", as_text(api_parameter_is_object(parameter) ? "object" : otherwise));
    json_put(schema, "description", as_text(parameter->help));
    if (api_parameter_is_list(parameter) || api_parameter_is_object(parameter))
        json_put_child(schema, api_parameter_is_list(parameter) ? "items" : "additionalProperties",
                       literal("{\"type\": \"string\"}"));
    if (text_equal(form, "DATE"))
        json_put(schema, "format", as_text("date"));
    g_autofree char *list = form != NULL ? g_strdelimit(g_strdup(form), "|", ',') : NULL;
    g_autoptr(GPtrArray) choices = text_split_list(list);
    if (form != NULL && strchr(form, '|') != NULL)
        json_put(schema, "enum", as_texts(choices));
}

static void describe_body(Json *schema, const Action *action)
{
    g_autoptr(GPtrArray) offered = api_parameters_of(action);
    g_autoptr(GPtrArray) needed = g_ptr_array_new_with_free_func(g_free);
    json_put(schema, "type", as_text("object"));
    Json *properties = json_add_object(schema, "properties");
    for (guint i = 0; i < offered->len; i++) {
        const Parameter *parameter = offered->pdata[i];
        describe_parameter(properties, parameter);
        if (api_parameter_is_list(parameter))
            describe_parameter(properties, &(Parameter){"id", "ID", OPTIONAL, "Or only this one"});
        if ((parameter->traits & NEEDED) != 0 && !api_parameter_is_list(parameter))
            g_ptr_array_add(needed, api_parameter_name(parameter));
    }
    if (action->unless != NULL) {
        g_autofree char *help =
            g_strconcat("With false: ", action_named(action->opposite)->summary, NULL);
        describe_parameter(properties, &(Parameter){action->unless, NULL, OPTIONAL, help});
    }
    json_put(schema, "required", as_texts(needed));
}

/* The object at the end of these names, made where it is missing. */
static Json *reach(Json *object, const char *names)
{
    g_autoptr(GPtrArray) path = text_split_list(names);
    for (guint i = 0; i < path->len; i++) {
        Json *member = json_member(object, path->pdata[i]);
        object = member != NULL ? member : json_add_object(object, path->pdata[i]);
    }
    return object;
}

/* Gives the schema of its answer. The file has that as x-answer, without the wrapping. */
static Json *describe_route(Json *operation, Role role, Scope scope)
{
    Json *answer = json_take_member(operation, "x-answer");
    answer = answer != NULL ? answer : json_from_fields(NULL);
    json_put(answer, "type", as_text("object"));
    json_put(reach(operation, "responses,200"), "description", as_text("Done"));
    json_put_child(reach(operation, "responses,200,content,application/json"), "schema", answer);
    json_put(reach(operation, "responses,default"), "$ref",
             as_text("#/components/responses/Error"));
    if (scope == SCOPE_NOBODY) {
        json_put_child(operation, "security", literal("[]"));
        return answer;
    }
    json_put(operation, "x-role", as_text(role_name(role)));
    json_add_item(operation, "parameters",
                  FIELDS({"$ref", as_text("#/components/parameters/tenant")}));
    return answer;
}

static Json *operation_at(Json *document, const char *method, const char *route)
{
    g_autofree char *lower = g_ascii_strdown(method, -1);
    g_autofree char *place = g_strdup_printf("paths,/%s,%s", route, lower);
    return reach(document, place);
}

static void describe_action(Json *post, const Action *action)
{
    json_put(post, "summary", as_text(action->summary));
    json_put(reach(post, "requestBody"), "required", as_bool(true));
    describe_body(reach(post, "requestBody,content,application/json,schema"), action);
    Json *answer = describe_route(post, action->role, action->scope);
    if (action->preview != NULL)
        json_put(reach(answer, "properties,confirmation"), "type", as_text("string"));
}

char *openapi_complete(const char *embedded)
{
    g_autoptr(Json) document = literal(embedded);
    g_autoptr(GPtrArray) actions = actions_all();
    for (const ApiRoute *route = API_ROUTES; route->path != NULL; route++)
        describe_route(operation_at(document, route->method, route->path), route->least,
                       route->scope);
    for (guint i = 0; i < actions->len; i++) {
        const Action *action = actions->pdata[i];
        if (action->route != NULL)
            describe_action(operation_at(document, "POST", action->route), action);
    }
    return json_format(document);
}
