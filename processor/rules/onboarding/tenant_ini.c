#include "processor/rules/onboarding/tenant_ini.h"

#include "common/base/text.h"
#include "common/config/ini.h"

static bool is_defaults(const char *section)
{
    return *section == '\0' || text_list_has("defaults,default", section);
}

/* A value has one line, so a document's line ends are written \n, and its backslashes \\. */
static char *on_one_line(const char *document)
{
    GString *line = g_string_new(document);
    g_string_replace(line, "\\", "\\\\", 0);
    g_string_replace(line, "\n", "\\n", 0);
    g_string_replace(line, "\t", "\\t", 0);
    return g_string_free(line, FALSE);
}

static char *value_of(const IniEntry *entry)
{
    const Setting *setting = tenant_setting_named(entry->key);
    if (setting == NULL || !setting->document)
        return g_strdup(entry->value);
    GString *document = g_string_new(NULL);
    for (const char *at = entry->value; *at != '\0'; at++) {
        bool is_escape = *at == '\\' && (at[1] == 'n' || at[1] == 't' || at[1] == '\\');
        if (is_escape && *++at != '\\')
            g_string_append_c(document, *at == 'n' ? '\n' : '\t');
        else
            g_string_append_c(document, *at);
    }
    return g_string_free(document, FALSE);
}

GPtrArray *tenant_ini_read(const char *text, GError **error)
{
    g_autoptr(GPtrArray) lines = ini_read_text(text, false, error);
    if (lines == NULL)
        return NULL;
    g_autoptr(GPtrArray) entries = tenant_entries_new();
    bool has_tenant = false;
    for (guint i = 0; i < lines->len; i++) {
        const IniEntry *line = lines->pdata[i];
        const char *id = is_defaults(line->section) ? NULL : line->section;
        g_autofree char *place = g_strdup_printf("line %d", line->line);
        g_autofree char *value = value_of(line);
        tenant_entries_add(entries, id, line->key, value, place);
        has_tenant = has_tenant || id != NULL;
    }
    if (has_tenant)
        return g_steal_pointer(&entries);
    error_set(error, ERROR_INVALID, "has no [tenant-id] section");
    return NULL;
}

/* False if the line does not read back, as when it is too long or has quotes of both kinds. */
static bool append_setting(GString *text, const Setting *setting, const char *given)
{
    g_autofree char *value = tenant_value_respelled(setting, given);
    g_autofree char *line = setting->document ? on_one_line(value) : g_strdup(value);
    size_t start = text->len;
    ini_append(text, setting->key, line);
    g_autoptr(GPtrArray) read = ini_read_text(text->str + start, false, NULL);
    g_autofree char *as_read = read != NULL ? value_of(read->pdata[0]) : NULL;
    return text_equal(as_read, value);
}

static bool append_tenant(GString *text, const Tenant *tenant, GError **error)
{
    if (is_defaults(tenant->id))
        return fail(error, ERROR_INVALID, "an INI file cannot hold the id %s", tenant->id);
    g_string_append_printf(text, "%s[%s]\n", text->len > 0 ? "\n" : "", tenant->id);
    for (const Setting *setting = TENANT_SETTINGS; setting->key != NULL; setting++) {
        const char *given = settings_given(tenant->settings, setting->key);
        if (given != NULL && !setting->secret && !append_setting(text, setting, given))
            return fail(error, ERROR_INVALID, "an INI file cannot hold the %s of %s", setting->key,
                        tenant->id);
    }
    return true;
}

char *tenant_ini_write(const GPtrArray *tenants, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < tenants->len; i++)
        if (!append_tenant(text, tenants->pdata[i], error))
            return NULL;
    return g_strdup(text->str);
}
