#include "processor/rules/onboarding/tenant_entry.h"

#include "common/base/text.h"

static void entry_free(void *data)
{
    TenantEntry *entry = data;
    g_free(entry->tenant_id);
    g_free(entry->key);
    g_free(entry->value);
    g_free(entry->place);
    g_free(entry);
}

GPtrArray *tenant_entries_new(void)
{
    return g_ptr_array_new_with_free_func(entry_free);
}

void tenant_entries_add(GPtrArray *entries, const char *tenant_id, const char *key,
                        const char *value, const char *place)
{
    TenantEntry *entry = g_new(TenantEntry, 1);
    *entry = (TenantEntry){tenant_id != NULL ? g_ascii_strdown(tenant_id, -1) : NULL, g_strdup(key),
                           g_strdup(value), g_strdup(place)};
    g_ptr_array_add(entries, entry);
}

const Setting *tenant_setting_named(const char *key)
{
    for (const Setting *setting = TENANT_SETTINGS; setting->key != NULL; setting++)
        if (text_equal(setting->key, key))
            return setting;
    return NULL;
}

/* NULL if it is not a time in whole minutes. */
static char *respelled_time(const char *text)
{
    g_auto(GStrv) parts = g_regex_split_simple("^([0-9]{1,2}):([0-9]{2})(?::00)?(?: ?([ap])m)?$",
                                               text, G_REGEX_CASELESS, 0);
    if (g_strv_length(parts) < 3)
        return NULL;
    int hour = (int)g_ascii_strtoll(parts[1], NULL, 10);
    if (hour <= 12 && parts[3] != NULL && *parts[3] != '\0')
        hour = hour % 12 + (text_alike(parts[3], "p") ? 12 : 0);
    return g_strdup_printf("%02d:%s", hour, parts[2]);
}

char *tenant_value_respelled(const Setting *setting, const char *value)
{
    if (value == NULL || *value == '\0')
        return g_strdup("");
    g_autoptr(GString) plain = g_string_new(value);
    g_string_replace(plain, "\u00a0", " ", 0);
    g_string_replace(plain, "\u202f", " ", 0);
    g_string_replace(plain, "\r\n", "\n", 0);
    g_string_replace(plain, "\r", "\n", 0);
    if (setting->document)
        return g_strchomp(g_strdup(plain->str));

    g_strstrip(plain->str);
    g_auto(GStrv) lines =
        g_regex_split_simple(setting->list ? "[\\s,]*\n\\s*" : "\\s*\n\\s*", plain->str, 0, 0);
    g_autofree char *joined = g_strjoinv(setting->list ? ", " : " ", lines);
    g_autofree char *line = g_strstrip(text_printable(joined));
    bool on = false;
    if (setting->parse == setting_switch && setting_switch(setting, line, &on, NULL))
        return g_strdup(on ? "yes" : "no");
    char *time = setting->parse == setting_time_of_day ? respelled_time(line) : NULL;
    return time != NULL ? time : g_steal_pointer(&line);
}

bool tenant_take_value(Tenant *tenant, const char *key, const char *value, GError **error)
{
    const Setting *setting = tenant_setting_named(key);
    if (setting == NULL)
        return settings_set(tenant->settings, key, value, error);
    g_autofree char *given = tenant_value_respelled(setting, value);
    g_autofree char *held = tenant_value_respelled(setting, settings_given(tenant->settings, key));
    return text_equal(given, held) || settings_set(tenant->settings, key, given, error);
}
