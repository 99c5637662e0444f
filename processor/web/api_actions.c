#include "processor/web/api_actions.h"

#include "processor/web/api.h"

#define MOST_IDS 100

static const Parameter DRY_RUN = {"dry-run", NULL, OPTIONAL,
                                  "Only say what it would do, and give a confirmation."};
static const Parameter CONFIRMATION = {
    "confirmation", "TEXT", OPTIONAL,
    "From a dry run. If that would now differ, nothing is done, and the status is 409."};

const Action *api_action_of(const WebRequest *request)
{
    g_autoptr(GPtrArray) actions = actions_all();
    for (guint i = 0; text_equal(request->method, "POST") && i < actions->len; i++)
        if (text_equal(((const Action *)actions->pdata[i])->route,
                       request->path + strlen(API_ROOT)))
            return actions->pdata[i];
    return NULL;
}

static char *member_name(const Parameter *parameter)
{
    g_auto(GStrv) words = g_strsplit(parameter->name, "-", -1);
    for (char **word = words + 1; *word != NULL; word++)
        **word = g_ascii_toupper(**word);
    return g_strjoinv("", words);
}

static bool is_object(const Parameter *parameter)
{
    return parameter->form != NULL && strchr(parameter->form, '=') != NULL;
}

/* The only lists that the API takes are of ids. One id may be given as `id`. */
static bool is_list(const Parameter *parameter)
{
    return parameter->form != NULL && strstr(parameter->form, "...") != NULL &&
           !is_object(parameter);
}

/* Ids are in hex, and their columns take nothing but ASCII. */
static bool read_ids(const Json *body, Args *args, GError **error)
{
    const Json *ids = json_member(body, "ids");
    size_t count = json_is_array(ids) ? json_length(ids) : 0;
    for (size_t i = 0; i < MAX(count, 1); i++) {
        const char *id = json_string(count > 0 ? json_item(ids, i) : json_member(body, "id"));
        if (id == NULL || !g_str_is_ascii(id) || i == MOST_IDS)
            return fail(error, ERROR_INVALID, "ids: takes 1 to %d ids, as a list has them",
                        MOST_IDS);
        args_add(args, NULL, id);
    }
    return true;
}

static bool read_object(Json *object, const char *name, Args *args, GError **error)
{
    g_autoptr(GPtrArray) keys = json_member_names(object);
    for (guint i = 0; i < keys->len; i++) {
        g_autofree char *value = NULL;
        if (!json_read_text(object, keys->pdata[i], &value, error))
            return false;
        g_autofree char *pair = g_strconcat(keys->pdata[i], "=", value, NULL);
        args_add(args, name, pair);
    }
    return true;
}

static bool read_parameter(const Json *body, const Parameter *parameter, Args *args, GError **error)
{
    g_autofree char *member = member_name(parameter);
    g_autofree char *text = NULL;
    bool is_on = false;
    bool is_subject = (parameter->traits & SUBJECT) != 0;
    if (is_list(parameter))
        return read_ids(body, args, error);
    if (is_object(parameter))
        return read_object(json_member(body, member), parameter->name, args, error);
    if (parameter->form == NULL ? !json_read_bool(body, member, &is_on, error)
                                : !json_read_text(body, member, &text, error))
        return false;
    if (text != NULL && (parameter->traits & UNTRIMMED) != 0)
        text_replace(&text, json_string(json_member(body, member)));
    if (is_on || text != NULL)
        args_add(args, is_subject ? NULL : parameter->name, text);
    return text != NULL || (parameter->traits & NEEDED) == 0 ||
           fail(error, ERROR_INVALID, "%s: is missing", member);
}

/* Nothing else of a request reaches an action, so no request can name a file. */
static GPtrArray *offered_parameters(const Action *action)
{
    GPtrArray *offered = g_ptr_array_new();
    for (const Parameter *each = action->parameters; each->name != NULL; each++)
        if ((each->traits & COMMAND_ONLY) == 0)
            g_ptr_array_add(offered, (Parameter *)each);
    if (action->preview != NULL) {
        g_ptr_array_add(offered, (Parameter *)&DRY_RUN);
        g_ptr_array_add(offered, (Parameter *)&CONFIRMATION);
    }
    return offered;
}

bool api_action_perform(const Action *action, ApiRequest *api, GError **error)
{
    g_autoptr(Json) body = json_parse_object(api->request->body, error);
    bool is_as_named = true;
    if (body == NULL ||
        (action->unless != NULL && !json_read_bool(body, action->unless, &is_as_named, error)))
        return false;
    if (!is_as_named)
        action = action_named(action->opposite);
    g_autoptr(Args) args = args_new();
    g_autoptr(GPtrArray) offered = offered_parameters(action);
    for (guint i = 0; i < offered->len; i++)
        if (!read_parameter(body, offered->pdata[i], args, error))
            return false;
    if (!read_parameter(body, &DRY_RUN, args, error))
        return false;
    Act act = {action,
               api->store,
               args,
               api->visitor.access,
               api->tenant_id,
               .is_dry_run = args_switch(args, DRY_RUN.name),
               .confirmation = id_from_text(args_flag(args, CONFIRMATION.name)),
               .answer = api->answer};
    if (action->columns != NULL)
        act.rows = json_put_rows(api->answer, "rows");
    return act_perform(&act, error);
}

static Json *literal(const char *text)
{
    return json_parse(text, strlen(text), NULL);
}

static void describe_parameter(Json *properties, const Parameter *parameter)
{
    const char *form = parameter->form;
    g_autofree char *member = member_name(parameter);
    Json *schema = json_add_object(properties, member);
    const char *scalar = form == NULL ? "boolean" : "string";
    const char *otherwise = is_list(parameter) ? "array" : scalar;
    json_put(schema, "type", as_text(is_object(parameter) ? "object" : otherwise));
    json_put(schema, "description", as_text(parameter->help));
    if (is_list(parameter) || is_object(parameter))
        json_put_child(schema, is_list(parameter) ? "items" : "additionalProperties",
                       literal("{\"type\": \"string\"}"));
    if (is_list(parameter))
        describe_parameter(properties, &(Parameter){"id", "ID", OPTIONAL, "Or only this one"});
    if (text_equal(form, "DATE"))
        json_put(schema, "format", as_text("date"));
    g_autofree char *list = form != NULL ? g_strdelimit(g_strdup(form), "|", ',') : NULL;
    g_autoptr(GPtrArray) choices = text_split_list(list);
    if (form != NULL && strchr(form, '|') != NULL)
        json_put(schema, "enum", as_texts(choices));
}

static void describe_body(Json *schema, const Action *action)
{
    g_autoptr(GPtrArray) offered = offered_parameters(action);
    g_autoptr(GPtrArray) needed = g_ptr_array_new_with_free_func(g_free);
    json_put(schema, "type", as_text("object"));
    Json *properties = json_add_object(schema, "properties");
    for (guint i = 0; i < offered->len; i++) {
        const Parameter *parameter = offered->pdata[i];
        describe_parameter(properties, parameter);
        if ((parameter->traits & NEEDED) != 0 && !is_list(parameter))
            g_ptr_array_add(needed, member_name(parameter));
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

static void describe(Json *document, const Action *action)
{
    g_autofree char *place = g_strdup_printf("paths,/%s,post", action->route);
    Json *post = reach(document, place);
    json_put(post, "summary", as_text(action->summary));
    json_put(post, "x-role", as_text(role_name(action->role)));
    json_put_child(post, "parameters", literal("[{\"$ref\": \"#/components/parameters/tenant\"}]"));
    json_put(reach(post, "requestBody"), "required", as_bool(true));
    describe_body(reach(post, "requestBody,content,application/json,schema"), action);
    json_put(reach(post, "responses,200"), "description", as_text("Done"));
    json_put(reach(post, "responses,default"), "$ref", as_text("#/components/responses/Error"));
    Json *answer = reach(post, "responses,200,content,application/json,schema");
    json_put(answer, "type", as_text("object"));
    if (action->preview != NULL)
        json_put(reach(answer, "properties,confirmation"), "type", as_text("string"));
}

char *api_actions_describe(const char *openapi)
{
    g_autoptr(Json) document = literal(openapi);
    g_autoptr(GPtrArray) actions = actions_all();
    for (guint i = 0; i < actions->len; i++)
        if (((const Action *)actions->pdata[i])->route != NULL)
            describe(document, actions->pdata[i]);
    return json_format(document);
}
