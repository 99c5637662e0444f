#include "processor/actions/tenant/tenant_file.h"

#include "common/base/file.h"
#include "common/base/text.h"
#include "common/config/ini.h"
#include "processor/rules/onboarding/tenant_ini.h"
#include "processor/rules/onboarding/tenant_sheet.h"
#include "processor/store/tenant/catalogue.h"

#define MISTAKES_SHOWN 20

typedef struct {
    const Store *store;
    const char *path;
    GPtrArray *defaults; /* the entries that passed their check */
    GPtrArray *mistakes;
    bool has_bad_default;
} Reading;

bool tenant_file_read(TenantFile *file, const char *path, GError **error)
{
    g_autofree char *text = file_read_text(path, INI_FILE_LIMIT, error);
    if (text == NULL)
        return false;
    *file = (TenantFile){.path = path};
    g_autoptr(GError) as_ini = NULL;
    g_autoptr(GError) as_sheet = NULL;
    if (!g_regex_match_simple("\\.[ct]sv$", path, G_REGEX_CASELESS | G_REGEX_RAW, 0))
        file->entries = tenant_ini_read(text, &as_ini);
    file->is_sheet = file->entries == NULL;
    if (file->is_sheet)
        file->entries = tenant_sheet_read(text, &as_sheet);
    if (file->entries != NULL)
        return true;
    const GError *cause = as_ini != NULL && error_is(as_sheet, ERROR_MISSING) ? as_ini : as_sheet;
    return fail(error, ERROR_INVALID, "%s %s", path, cause->message);
}

void tenant_file_clear(TenantFile *file)
{
    g_clear_pointer(&file->entries, g_ptr_array_unref);
}

static void note_mistake(Reading *reading, const TenantEntry *entry, const GError *mistake)
{
    g_autofree char *words = text_printable(mistake->message);
    g_ptr_array_add(reading->mistakes,
                    g_strdup_printf("%s %s: %s", reading->path, entry->place, words));
}

static bool set_entry(const Reading *reading, Tenant *tenant, const TenantEntry *entry,
                      GError **error)
{
    g_autofree char *file = g_canonicalize_filename(reading->path, NULL);
    g_autofree char *folder = g_path_get_dirname(file);
    g_autofree char *value = g_str_has_suffix(entry->key, "_file")
                                 ? g_canonicalize_filename(entry->value, folder)
                                 : g_strdup(entry->value);
    /* A name that is unknown is laid to the entry that brought it, and not to each one after. */
    bool was_sound = catalogue_check_names(reading->store, tenant, NULL);
    return tenant_take_value(tenant, entry->key, value, error) &&
           (!was_sound || catalogue_check_names(reading->store, tenant, error));
}

static bool take_entry(Reading *reading, Tenant *tenant, const TenantEntry *entry)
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
        TenantEntry *entry = entries->pdata[i];
        if (entry->key != NULL && entry->tenant_id == NULL && take_entry(reading, trial, entry))
            g_ptr_array_add(reading->defaults, entry);
    }
    reading->has_bad_default = reading->mistakes->len > 0;
}

static bool check_heading(const Reading *reading, const char *id, GHashTable *seen, GError **error)
{
    const Tenant *stored = catalogue_any_tenant(reading->store, id, NULL);
    if (!tenant_id_check(id, error))
        return false;
    if (stored != NULL && stored->problem != NULL)
        return fail(error, ERROR_INVALID, SET_ASIDE_WORDS, id, stored->problem);
    if (!g_hash_table_add(seen, g_strdup(id)))
        return fail(error, ERROR_INVALID, "%s is there twice; keep one", id);
    if (g_hash_table_size(seen) == TENANT_FILE_LIMIT + 1)
        return fail(error, ERROR_INVALID, "over %d tenants; split the file", TENANT_FILE_LIMIT);
    return stored == NULL || !stored->removing ||
           fail(error, ERROR_INVALID, "%s is half removed; finish that with `tenant remove`", id);
}

/* Reads the tenant whose first entry is at `start`. */
static Tenant *read_tenant(Reading *reading, const GPtrArray *entries, guint start,
                           GHashTable *seen)
{
    const TenantEntry *heading = entries->pdata[start];
    const char *id = heading->tenant_id;
    guint earlier_mistakes = reading->mistakes->len;
    const Tenant *stored = catalogue_tenant(reading->store, id, NULL);
    Tenant *tenant = stored != NULL ? tenant_copy(stored) : tenant_new(id);
    g_autoptr(GError) mistake = NULL;
    if (!check_heading(reading, id, seen, &mistake))
        note_mistake(reading, heading, mistake);

    for (guint i = 0; i < reading->defaults->len; i++)
        take_entry(reading, tenant, reading->defaults->pdata[i]);
    for (guint i = start + 1; i < entries->len; i++) {
        const TenantEntry *entry = entries->pdata[i];
        if (entry->key == NULL)
            break;
        take_entry(reading, tenant, entry);
    }
    /* After another mistake, this would mostly repeat it as a setting that is missing. */
    if (!reading->has_bad_default && reading->mistakes->len == earlier_mistakes &&
        !tenant_check(tenant, &mistake))
        note_mistake(reading, heading, mistake);
    return tenant;
}

GPtrArray *tenant_file_resolve(const Store *store, const TenantFile *file, GError **error)
{
    const GPtrArray *entries = file->entries;
    g_autoptr(GPtrArray) defaults = g_ptr_array_new();
    g_autoptr(GPtrArray) mistakes = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) tenants = g_ptr_array_new_with_free_func((GDestroyNotify)tenant_free);
    Reading reading = {store, file->path, defaults, .mistakes = mistakes};
    read_defaults(&reading, entries);
    for (guint i = 0; i < entries->len && mistakes->len < MISTAKES_SHOWN; i++) {
        const TenantEntry *entry = entries->pdata[i];
        if (entry->key == NULL && entry->tenant_id != NULL)
            g_ptr_array_add(tenants, read_tenant(&reading, entries, i, seen));
    }
    if (mistakes->len == 0)
        return g_steal_pointer(&tenants);
    g_autofree char *all = text_join(mistakes, "\n");
    error_set(error, ERROR_INVALID, "nothing was changed; correct the file:\n%s", all);
    return NULL;
}
