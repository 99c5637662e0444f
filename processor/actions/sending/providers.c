/* Storing providers: add, set, pause, resume and remove. */
#include "processor/actions/action.h"

#include "processor/store/programme/programmes.h"
#include "processor/store/sending/send_limits.h"
#include "processor/store/tenant/catalogue.h"
#include "processor/transactions/sending/change_provider.h"

#include <stdio.h>

typedef struct {
    Provider *provider;
    GBytes *before;  /* the stored settings that it began from; NULL for a new one */
    GPtrArray *keys; /* those that were given; their values stay off the audit list */
} Changing;

static void changing_free(void *data)
{
    Changing *changing = data;
    g_clear_pointer(&changing->provider, provider_unref);
    g_bytes_unref(changing->before);
    g_ptr_array_unref(changing->keys);
    g_free(changing);
}

/* A gateway that is away does not stop the settings from being saved, but a choice to make does. */
static bool discover(Act *act, Provider *provider, GError **error)
{
    const char *key = provider->type->discovered_key;
    g_autoptr(GError) problem = NULL;
    g_autofree char *value = provider->type->discover(provider, &problem);
    if (error_is(problem, ERROR_USAGE))
        return fail_with(error, &problem);
    if (value == NULL) {
        act_say(act,
                "Its %s was not found: %s. It sends nothing until then, and the scheduler asks "
                "again every minute.",
                key, problem->message);
        return true;
    }
    if (!settings_set(provider->settings, key, value, error))
        return false;
    act_say(act, "Its %s is %s.", key, value);
    return true;
}

static bool assign(Act *act, Provider *provider, GBytes *before, GError **error)
{
    GPtrArray *keys = g_ptr_array_new_with_free_func(g_free);
    *(Changing *)act_plan(act, g_new(Changing, 1), changing_free) =
        (Changing){provider, before != NULL ? g_bytes_ref(before) : NULL, keys};
    bool valid = true;
    for (const char *const *each = args_flag_values(act->args, "set"); *each != NULL && valid;
         each++) {
        char *key = g_strndup(*each, strcspn(*each, "="));
        valid = settings_assign(provider->settings, *each, error) &&
                (!g_ptr_array_find_with_equal_func(keys, key, g_str_equal, NULL) ||
                 fail(error, ERROR_USAGE, "--set %s was given twice; give it once", key));
        g_ptr_array_add(keys, key);
    }
    const ProviderType *type = provider->type;
    if (valid && type->hooks != NULL && type->is_signed == NULL && provider->callback_token == NULL)
        valid = settings_set(provider->settings, "callback_token", id_random().text, error);
    if (!valid || !provider_check(provider, error) ||
        (provider_awaits_discovery(provider) && !discover(act, provider, error))) {
        error_reclass(error, ERROR_USAGE);
        return false;
    }
    return true;
}

static bool prepare_new(Act *act, GError **error)
{
    if (!tenant_id_check(act->subject, NULL))
        return fail(error, ERROR_USAGE, "a provider's name has up to 63 of a-z, 0-9, - and _");
    Provider *provider = provider_new(act->subject, act_text(act, "type"), error);
    return provider != NULL && assign(act, provider, NULL, error);
}

static bool prepare_change(Act *act, GError **error)
{
    const StoredProvider *stored = catalogue_provider(act->store, act->subject, error);
    Provider *provider = stored != NULL ? provider_new(stored->name, stored->type, error) : NULL;
    g_autoptr(GError) problem = NULL;
    if (provider != NULL && !provider_import(provider, stored, &problem))
        act_say(act, "%s is set aside: %s.", provider->name, problem->message);
    return provider != NULL && assign(act, provider, stored->settings, error);
}

static bool save(Act *act, GError **error)
{
    const Changing *changing = act->plan;
    const Provider *provider = changing->provider;
    g_autofree char *keys = text_join(changing->keys, ", ");
    act_audit(act, provider->name, keys);
    act_say(act, "Saved. Try it with `clinicwire provider test %s --to %s`.", provider->name,
            channel_traits(provider->type->channel)->address_in_help);
    return change_provider(act->store, provider, error);
}

static bool add(Act *act, GError **error)
{
    if (catalogue_provider(act->store, act->subject, NULL) != NULL)
        return fail(error, ERROR_INVALID, "the provider %s exists; change it with `provider set`",
                    act->subject);
    return save(act, error);
}

static bool set(Act *act, GError **error)
{
    GBytes *before = ((Changing *)act->plan)->before;
    const StoredProvider *stored = catalogue_provider(act->store, act->subject, error);
    if (stored != NULL && stored->settings != NULL &&
        (before == NULL || !g_bytes_equal(before, stored->settings)))
        return fail(error, ERROR_STALE, "someone has just changed %s; run this again",
                    stored->name);
    return stored != NULL && save(act, error);
}

static bool find(Act *act, GError **error)
{
    act_audit(act, act->subject, NULL);
    return catalogue_provider(act->store, act->subject, error) != NULL;
}

static bool pause_provider(Act *act, GError **error)
{
    act_say(act, "Paused. Its messages go by each tenant's next provider, or wait.");
    return find(act, error) && send_limits_pause_provider(act->store, act->subject, true, error);
}

static bool resume_provider(Act *act, GError **error)
{
    act_say(act, "Resumed. What has waited goes at a rising pace.");
    return find(act, error) && send_limits_pause_provider(act->store, act->subject, false, error);
}

static bool remove_if_unused(Act *act, GError **error)
{
    Store *store = act->store;
    const char *name = act->subject;
    if (!find(act, error))
        return false;
    const char *programme = programmes_using_provider(store, name);
    if (programme != NULL)
        return fail(error, ERROR_INVALID,
                    "the programme %s uses %s; give it another with `programme set --provider`",
                    programme, name);
    g_autoptr(GPtrArray) users = catalogue_users_of(store, name);
    if (users->len > 0)
        return fail(error, ERROR_INVALID,
                    "%u tenants use %s, such as %s; give them another with `tenant set --provider`",
                    users->len, name, (char *)users->pdata[0]);
    act_say(act, "Removed %s.", name);
    return catalogue_remove_provider(store, name, error);
}

static void print_types(void)
{
    puts("Types, and their keys (* must be given):");
    for (const ProviderType *const *type = PROVIDER_TYPES; *type != NULL; type++) {
        printf("\n  %s: %s\n", (*type)->name, (*type)->summary);
        for (const Setting *setting = (*type)->settings; setting->key != NULL; setting++) {
            printf("    %c %-16s %s", setting->required ? '*' : ' ', setting->key, setting->help);
            if (setting->fallback != NULL)
                printf(" (default: %s)", setting->fallback);
            putchar('\n');
        }
    }
}

/* clang-format off */
#define PROVIDER {"name", "NAME", SUBJECT | NEEDED, "The provider"}
#define SET(traits) {"set", "KEY=VALUE...", COMMAND_ONLY | (traits), "A setting; KEY_file=FILE reads a secret, from - for standard input"}
/* clang-format on */

const Action PROVIDER_ACTIONS[] = {
    {"provider add", ROLE_OPERATOR, SCOPE_ANY, CHANGES_CENTRE,
     .summary = "Store a way of sending, for one tenant or many.",
     .example = "provider add sms --type africastalking --set username=clinics "
                "--set api_key_file=key.txt",
     PARAMETERS(PROVIDER, {"type", "TYPE", NEEDED, "One of the types below"}, SET(OPTIONAL)),
     .print_more_help = print_types, .prepare = prepare_new, .run = add},
    {"provider set", ROLE_OPERATOR, SCOPE_ANY, CHANGES_CENTRE,
     .summary = "Change a provider's settings. An empty value restores the default.",
     .example = "provider set sms --set rate=20", PARAMETERS(PROVIDER, SET(NEEDED)),
     .print_more_help = print_types, .prepare = prepare_change, .run = set},
    {"provider pause", ROLE_OPERATOR, SCOPE_ANY, .route = "providers/pause", .unless = "paused",
     .opposite = "provider resume",
     .summary = "Send nothing through a provider until it is resumed.",
     .example = "provider pause sms", PARAMETERS(PROVIDER), .run = pause_provider},
    {"provider resume", ROLE_OPERATOR, SCOPE_ANY,
     .summary = "Send through a paused provider again.", .example = "provider resume sms",
     PARAMETERS(PROVIDER), .run = resume_provider},
    {"provider remove", ROLE_OPERATOR, SCOPE_ANY, CHANGES_CENTRE,
     .summary = "Remove a provider that no tenant uses.", .example = "provider remove sms",
     PARAMETERS(PROVIDER), .run = remove_if_unused},
    {0},
};
