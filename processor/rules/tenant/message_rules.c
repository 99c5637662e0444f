#include "processor/rules/tenant/message_rules.h"

#include "common/base/text.h"
#include "processor/rules/text/template.h"

#include <stdlib.h>

#define PROVIDER_LIMIT 8

static void replace_array(GPtrArray **member, GPtrArray *array)
{
    g_clear_pointer(member, g_ptr_array_unref);
    *member = array;
}

bool setting_providers(const Setting *setting G_GNUC_UNUSED, const char *text, void *member,
                       GError **error)
{
    g_autofree char *lower = g_ascii_strdown(text != NULL ? text : "", -1);
    g_autoptr(GPtrArray) names = text_split_list(lower);
    if (names->len > PROVIDER_LIMIT || (text != NULL && names->len == 0))
        return fail(error, ERROR_INVALID, "list 1 to %d", PROVIDER_LIMIT);
    for (guint i = 0; i < names->len; i++) {
        guint first = 0;
        g_ptr_array_find_with_equal_func(names, names->pdata[i], g_str_equal, &first);
        if (first != i)
            return fail(error, ERROR_INVALID, "%s is listed twice", (char *)names->pdata[i]);
    }
    replace_array(member, g_steal_pointer(&names));
    return true;
}

static int longest_first(const void *a, const void *b)
{
    Duration first = *(const Duration *)a;
    Duration second = *(const Duration *)b;
    return (first < second) - (first > second);
}

bool setting_offsets(const Setting *setting, const char *text, void *member, GError **error)
{
    Offsets offsets = {0};
    g_autoptr(GPtrArray) items = text_split_list(text);
    if (items->len == 0 || items->len > OFFSET_LIMIT)
        return fail(error, ERROR_INVALID, "list 1 to %d times, like 24h,1h", OFFSET_LIMIT);
    for (guint i = 0; i < items->len; i++)
        if (!setting_duration(setting, items->pdata[i], &offsets.before_start[offsets.count++],
                              error))
            return false;
    qsort(offsets.before_start, items->len, sizeof(Duration), longest_first);
    for (int i = 1; i < offsets.count; i++)
        if (offsets.before_start[i] == offsets.before_start[i - 1])
            return fail(error, ERROR_INVALID, "%s is listed twice",
                        duration_format(offsets.before_start[i]).text);
    *(Offsets *)member = offsets;
    return true;
}

bool setting_steps(const Setting *setting, const char *text, void *member, GError **error)
{
    Offsets times = {0};
    g_autoptr(GPtrArray) items = text_split_list(text_alike(text, "none") ? NULL : text);
    if (items->len > STEP_LIMIT)
        return fail(error, ERROR_INVALID, "list up to %d times, like 1d,7d,28d", STEP_LIMIT);
    if (items->len > 0 && !setting_offsets(setting, text, &times, error))
        return false;
    Steps *steps = member;
    steps->count = times.count;
    for (int i = 0; i < times.count; i++)
        steps->after_start[i] = times.before_start[times.count - 1 - i];
    return true;
}

bool setting_templates(const Setting *setting G_GNUC_UNUSED, const char *text, void *member,
                       GError **error)
{
    GPtrArray *templates = text != NULL ? templates_parse(text, error) : NULL;
    if (text != NULL && templates == NULL)
        return false;
    replace_array(member, templates);
    return true;
}

void message_rules_resolve(MessageRules *rules, GHashTable *providers)
{
    replace_array(&rules->providers, g_ptr_array_new());
    for (guint i = 0; i < rules->provider_names->len; i++) {
        StoredProvider *provider = g_hash_table_lookup(providers, rules->provider_names->pdata[i]);
        if (provider != NULL)
            g_ptr_array_add(rules->providers, provider);
    }
}

void message_rules_clear(MessageRules *rules)
{
    replace_array(&rules->provider_names, NULL);
    replace_array(&rules->providers, NULL);
    replace_array(&rules->templates, NULL);
}

bool message_rules_name_provider(const MessageRules *rules, const char *name)
{
    return g_ptr_array_find_with_equal_func(rules->provider_names, name, g_str_equal, NULL);
}

bool message_rules_use_sender(const MessageRules *rules, const char *sender)
{
    for (guint i = 0; i < rules->providers->len; i++) {
        const StoredProvider *provider = rules->providers->pdata[i];
        if (text_equal(provider->sender, sender))
            return true;
    }
    return false;
}

bool message_rules_use_address(const MessageRules *rules, AddressKind address)
{
    for (guint i = 0; i < rules->providers->len; i++) {
        const StoredProvider *provider = rules->providers->pdata[i];
        if (channel_traits(provider->channel)->address == address)
            return true;
    }
    return false;
}

GPtrArray *message_rules_route(const MessageRules *rules, const Contact *contact, const char *from)
{
    GPtrArray *route = g_ptr_array_new();
    for (guint i = 0; i < rules->providers->len; i++) {
        StoredProvider *provider = rules->providers->pdata[i];
        if (channel_address(provider->channel, contact) == NULL)
            continue;
        if (text_equal(provider->name, from))
            g_ptr_array_set_size(route, 0);
        g_ptr_array_add(route, provider);
    }
    return route;
}

const char *message_rules_address(const MessageRules *rules, const Contact *contact)
{
    g_autoptr(GPtrArray) route = message_rules_route(rules, contact, NULL);
    const StoredProvider *first = route->len > 0 ? route->pdata[0] : NULL;
    return first != NULL ? channel_address(first->channel, contact) : NULL;
}
