#include "processor/cli/tenant_file.h"

#include "common/base/text.h"
#include "common/config/ini.h"
#include "processor/store/catalogue.h"

#define MISTAKES_SHOWN 20

typedef struct {
    const Store *store;
    const char *path;
    GPtrArray *defaults; /* the entries that passed their check */
    GPtrArray *mistakes;
} Reading;

static bool is_defaults(const IniEntry *entry)
{
    return *entry->section == '\0' || text_list_has("defaults,default", entry->section);
}

static void note_mistake(Reading *reading, const IniEntry *entry, const GError *mistake)
{
    g_ptr_array_add(reading->mistakes, g_strdup_printf("%s line %d: %s", reading->path, entry->line,
                                                       mistake->message));
}

static bool set_entry(const Reading *reading, Tenant *tenant, const IniEntry *entry, GError **error)
{
    g_autofree char *file = g_canonicalize_filename(reading->path, NULL);
    g_autofree char *folder = g_path_get_dirname(file);
    g_autofree char *value = g_str_has_suffix(entry->key, "_file")
                                 ? g_canonicalize_filename(entry->value, folder)
                                 : g_strdup(entry->value);
    if (!settings_set(tenant->settings, entry->key, value, error))
        return false;
    for (guint i = 0; text_equal(entry->key, "provider") && i < tenant->rules.provider_names->len;
         i++)
        if (catalogue_provider(reading->store, tenant->rules.provider_names->pdata[i], error) ==
            NULL)
            return false;
    return true;
}

static bool take_entry(Reading *reading, Tenant *tenant, const IniEntry *entry)
{
    /* Otherwise applying the file again would undo a `tenant resume` or a `tenant pause`. */
    bool keeps_pause = text_equal(entry->key, "paused") && tenant->credentials.password != NULL;
    g_autofree char *pause = g_strdup(settings_given(tenant->settings, "paused"));
    g_autoptr(GError) mistake = NULL;
    if (set_entry(reading, tenant, entry, &mistake) &&
        (!keeps_pause || settings_set(tenant->settings, "paused", pause, &mistake)))
        return true;
    note_mistake(reading, entry, mistake);
    return false;
}

static void read_defaults(Reading *reading, const GPtrArray *entries)
{
    g_autoptr(Tenant) trial = tenant_new("");
    for (guint i = 0; i < entries->len; i++) {
        IniEntry *entry = entries->pdata[i];
        if (entry->key != NULL && is_defaults(entry) && take_entry(reading, trial, entry))
            g_ptr_array_add(reading->defaults, entry);
    }
}

static bool check_heading(const Reading *reading, const char *id, GHashTable *seen, GError **error)
{
    const Tenant *stored = catalogue_any_tenant(reading->store, id, NULL);
    if (!tenant_id_check(id, error))
        return false;
    if (stored != NULL && stored->problem != NULL)
        return fail(error, ERROR_INVALID, SET_ASIDE_WORDS, id, stored->problem);
    if (!g_hash_table_add(seen, g_strdup(id)))
        return fail(error, ERROR_INVALID, "[%s] is there twice; keep one", id);
    if (g_hash_table_size(seen) == TENANT_FILE_LIMIT + 1)
        return fail(error, ERROR_INVALID, "over %d tenants; split the file", TENANT_FILE_LIMIT);
    return stored == NULL || !stored->removing ||
           fail(error, ERROR_INVALID, "%s is half removed; finish that with `tenant remove`", id);
}

/* Reads the section whose heading is at `start`. */
static Tenant *read_tenant(Reading *reading, const GPtrArray *entries, guint start,
                           GHashTable *seen)
{
    const IniEntry *heading = entries->pdata[start];
    g_autofree char *id = g_ascii_strdown(heading->section, -1);
    const Tenant *stored = catalogue_tenant(reading->store, id, NULL);
    Tenant *tenant = stored != NULL ? tenant_copy(stored) : tenant_new(id);
    g_autoptr(GError) mistake = NULL;
    if (!check_heading(reading, id, seen, &mistake))
        note_mistake(reading, heading, mistake);

    for (guint i = 0; i < reading->defaults->len; i++)
        take_entry(reading, tenant, reading->defaults->pdata[i]);
    for (guint i = start + 1; i < entries->len; i++) {
        const IniEntry *entry = entries->pdata[i];
        if (entry->key == NULL)
            break;
        take_entry(reading, tenant, entry);
    }
    /* After another mistake, this would mostly repeat it as a setting that is missing. */
    if (reading->mistakes->len == 0 && !tenant_check(tenant, &mistake))
        note_mistake(reading, heading, mistake);
    return tenant;
}

GPtrArray *tenant_file_resolve(const Store *store, const GPtrArray *entries, const char *path,
                               GError **error)
{
    g_autoptr(GPtrArray) defaults = g_ptr_array_new();
    g_autoptr(GPtrArray) mistakes = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) tenants = g_ptr_array_new_with_free_func((GDestroyNotify)tenant_free);
    Reading reading = {store, path, defaults, mistakes};
    read_defaults(&reading, entries);
    for (guint i = 0; i < entries->len && mistakes->len < MISTAKES_SHOWN; i++) {
        const IniEntry *entry = entries->pdata[i];
        if (entry->key == NULL && !is_defaults(entry))
            g_ptr_array_add(tenants, read_tenant(&reading, entries, i, seen));
    }
    if (mistakes->len == 0 && tenants->len == 0)
        g_ptr_array_add(mistakes, g_strdup_printf("%s has no [tenant-id] section", path));
    if (mistakes->len == 0)
        return g_steal_pointer(&tenants);
    g_autofree char *all = text_join(mistakes, "\n");
    error_set(error, ERROR_INVALID, "nothing was changed; correct the file:\n%s", all);
    return NULL;
}
