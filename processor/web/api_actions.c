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

char *api_parameter_name(const Parameter *parameter)
{
    g_auto(GStrv) words = g_strsplit(parameter->name, "-", -1);
    for (char **word = words + 1; *word != NULL; word++)
        **word = g_ascii_toupper(**word);
    return g_strjoinv("", words);
}

bool api_parameter_is_object(const Parameter *parameter)
{
    return parameter->form != NULL && strchr(parameter->form, '=') != NULL;
}

/* The only lists that the API takes are of ids. One id may be given as `id`. */
bool api_parameter_is_list(const Parameter *parameter)
{
    return parameter->form != NULL && strstr(parameter->form, "...") != NULL &&
           !api_parameter_is_object(parameter);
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
    g_autofree char *member = api_parameter_name(parameter);
    g_autofree char *text = NULL;
    bool is_on = false;
    bool is_subject = (parameter->traits & SUBJECT) != 0;
    if (api_parameter_is_list(parameter))
        return read_ids(body, args, error);
    if (api_parameter_is_object(parameter))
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

GPtrArray *api_parameters_of(const Action *action)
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

/* A mistyped dryRun or confirmation must not be taken for a request to go ahead. */
static bool check_members(Json *body, const Action *action, GError **error)
{
    g_autoptr(GPtrArray) offered = api_parameters_of(action);
    g_autoptr(GString) known = g_string_new(action->unless);
    for (guint i = 0; i < offered->len; i++) {
        g_autofree char *name = api_parameter_name(offered->pdata[i]);
        g_string_append_printf(known, "%s%s%s", known->len > 0 ? ", " : "", name,
                               api_parameter_is_list(offered->pdata[i]) ? ", id" : "");
    }
    g_autoptr(GPtrArray) names = text_split_list(known->str);
    g_autoptr(GPtrArray) given = json_member_names(body);
    for (guint i = 0; i < given->len; i++)
        if (!g_ptr_array_find_with_equal_func(names, given->pdata[i], g_str_equal, NULL))
            return fail(error, ERROR_INVALID, "nothing was done, since the body may have only %s",
                        known->str);
    g_autofree char *confirmation = NULL;
    return !g_ptr_array_find_with_equal_func(given, CONFIRMATION.name, g_str_equal, NULL) ||
           (json_read_text(body, CONFIRMATION.name, &confirmation, NULL) && confirmation != NULL) ||
           fail(error, ERROR_INVALID, "confirmation: must be what a dry run gave");
}

bool api_action_perform(const Action *action, ApiRequest *api, GError **error)
{
    g_autoptr(Json) body = json_parse_object(api->request->body, error);
    bool is_as_named = true;
    if (body == NULL || !check_members(body, action, error) ||
        (action->unless != NULL && !json_read_bool(body, action->unless, &is_as_named, error)))
        return false;
    if (!is_as_named)
        action = action_named(action->opposite);
    g_autoptr(Args) args = args_new();
    g_autoptr(GPtrArray) offered = api_parameters_of(action);
    for (guint i = 0; i < offered->len; i++)
        if (!read_parameter(body, offered->pdata[i], args, error))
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
