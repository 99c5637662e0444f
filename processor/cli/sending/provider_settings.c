/* Storing providers: add, set and remove. */
#include "processor/cli/commands.h"

#include "common/base/text.h"
#include "common/cli/listing.h"
#include "processor/cli/centre.h"
#include "processor/store/access/audit.h"
#include "processor/store/programme/programmes.h"
#include "processor/store/tenant/catalogue.h"
#include "processor/transactions/sending/change_provider.h"

#include <stdio.h>
#include <string.h>

/* clang-format off */
#define SET_FLAG {"set", "KEY=VALUE...", "A setting; KEY_file=FILE reads a secret, from - for standard input"}
/* clang-format on */

/* A gateway that is away does not stop the settings from being saved, but a choice to make does. */
static bool discover(Provider *provider, GError **error)
{
    const char *key = provider->type->discovered_key;
    g_autoptr(GError) problem = NULL;
    g_autofree char *value = provider->type->discover(provider, &problem);
    if (error_is(problem, ERROR_USAGE))
        return fail_with(error, &problem);
    if (value == NULL) {
        listing_say("Its %s was not found: %s. It sends nothing until then, and the scheduler asks "
                    "again every minute.",
                    key, problem->message);
        return true;
    }
    if (!settings_set(provider->settings, key, value, error))
        return false;
    listing_say("Its %s is %s.", key, value);
    return true;
}

static bool assign_and_save(const Centre *centre, Provider *provider, bool is_new, GError **error)
{
    g_autoptr(GPtrArray) keys = g_ptr_array_new_with_free_func(g_free);
    bool valid = true;
    for (const char *const *each = args_flag_values(centre->args, "set"); *each != NULL && valid;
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
        (provider_awaits_discovery(provider) && !discover(provider, error))) {
        error_reclass(error, ERROR_USAGE);
        return false;
    }
    g_autofree char *key_list = text_join(keys, ", ");
    if (!STORE_RECONFIGURE(centre->store, error, change_provider, provider, is_new, key_list))
        return false;
    printf("Saved. Try it with `clinicwire provider test %s --to %s`.\n", provider->name,
           channel_traits(provider->type->channel)->address_in_help);
    return true;
}

static bool add(const Args *args, GError **error)
{
    const char *name = args_at(args, 0);
    if (!tenant_id_check(name, NULL))
        return fail(error, ERROR_USAGE, "a provider's name has up to 63 of a-z, 0-9, - and _");
    const char *type = args_required_flag(args, "type", error);
    g_autoptr(Provider) provider = type != NULL ? provider_new(name, type, error) : NULL;
    g_autoptr(Centre) centre = provider != NULL ? centre_open(args, error) : NULL;
    return centre != NULL && assign_and_save(centre, provider, true, error);
}

static bool set(const Args *args, GError **error)
{
    if (args_required_flag(args, "set", error) == NULL)
        return false;
    g_autoptr(Centre) centre = centre_open(args, error);
    const StoredProvider *stored =
        centre != NULL ? catalogue_provider(centre->store, args_at(args, 0), error) : NULL;
    g_autoptr(Provider) provider =
        stored != NULL ? provider_new(stored->name, stored->type, error) : NULL;
    if (provider == NULL)
        return false;
    g_autoptr(GError) problem = NULL;
    if (!provider_import(provider, stored, &problem))
        listing_say("%s is set aside: %s.", provider->name, problem->message);
    return assign_and_save(centre, provider, false, error);
}

static bool remove_if_unused(Store *store, const char *name, GError **error)
{
    if (catalogue_provider(store, name, error) == NULL)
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
    return catalogue_remove_provider(store, name, error) &&
           audit_add(store, "provider remove", name, NULL, error);
}

static bool remove_provider(const Args *args, GError **error)
{
    const char *name = args_at(args, 0);
    g_autoptr(Centre) centre = centre_open(args, error);
    if (centre == NULL || !STORE_RECONFIGURE(centre->store, error, remove_if_unused, name))
        return false;
    printf("Removed %s.\n", name);
    return true;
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

const Command COMMAND_PROVIDER_ADD = {
    .name = "provider add",
    ONE_ARGUMENT("NAME"),
    .summary = "Store a way of sending, for one tenant or many.",
    .example = "provider add sms --type africastalking --set username=clinics "
               "--set api_key_file=key.txt",
    .flags = FLAGS({"type", "TYPE", "One of the types below"}, SET_FLAG),
    .print_more_help = print_types,
    .run = add,
};

const Command COMMAND_PROVIDER_SET = {
    .name = "provider set",
    ONE_ARGUMENT("NAME"),
    .summary = "Change a provider's settings. An empty value restores the default.",
    .example = "provider set sms --set rate=20",
    .flags = FLAGS(SET_FLAG),
    .print_more_help = print_types,
    .run = set,
};

const Command COMMAND_PROVIDER_REMOVE = {
    .name = "provider remove",
    ONE_ARGUMENT("NAME"),
    .summary = "Remove a provider that no tenant uses.",
    .example = "provider remove sms",
    .run = remove_provider,
};
