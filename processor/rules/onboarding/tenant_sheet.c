#include "processor/rules/onboarding/tenant_sheet.h"

#include "common/base/text.h"
#include "processor/rules/onboarding/headed_sheet.h"

#define ID "id"

static bool is_named(const char *name, const char *key)
{
    g_autofree char *bare = sheet_bare_heading(key);
    return text_equal(name, bare);
}

/* The key that a heading stands for, or ID. NULL if it is neither. */
static const char *key_of(const char *heading)
{
    g_autofree char *name = sheet_bare_heading(heading);
    if (text_list_has("id,tenant,tenantid", name))
        return ID;
    for (const Setting *setting = TENANT_SETTINGS; setting->key != NULL; setting++) {
        g_autofree char *file_key = g_strconcat(setting->key, "_file", NULL);
        if (is_named(name, setting->key))
            return setting->key;
        if (setting_takes_file(setting) && is_named(name, file_key))
            return g_intern_string(file_key);
    }
    return NULL;
}

static const SheetLayout LAYOUT = {
    .key_of = key_of,
    .needed = ID,
    .least_columns = 2,
    .example = "id,name,timezone,region",
    .unknown = "is not a setting; `tenant export --csv` has them all",
};

static void add_cell(GPtrArray *entries, const char *id, const char *key, const SheetRow *row,
                     guint column)
{
    g_autofree char *place = sheet_place(row, column);
    tenant_entries_add(entries, id, key, sheet_unprotect(sheet_cell(row, column)), place);
}

static void read_row(GPtrArray *entries, const HeadedSheet *sheet, const SheetRow *row)
{
    const GPtrArray *keys = sheet->keys;
    g_autofree char *id = tenant_value_respelled(&(Setting){0}, headed_sheet_cell(sheet, row, ID));
    guint id_column = 0;
    while (!text_equal(keys->pdata[id_column], ID))
        id_column++;
    add_cell(entries, id, NULL, row, id_column);
    for (guint column = 0; column < keys->len; column++)
        if (tenant_setting_named(keys->pdata[column]) != NULL)
            add_cell(entries, id, keys->pdata[column], row, column);
    /* A file comes last, so that it replaces the text that an export has in the same row. */
    for (guint column = 0; column < keys->len; column++)
        if (*sheet_cell(row, column) != '\0' && keys->pdata[column] != NULL &&
            g_str_has_suffix(keys->pdata[column], "_file"))
            add_cell(entries, id, keys->pdata[column], row, column);
}

GPtrArray *tenant_sheet_read(const char *text, GError **error)
{
    g_auto(HeadedSheet) sheet = {0};
    if (!headed_sheet_read(&sheet, text, &LAYOUT, error))
        return NULL;
    if (sheet.rows->len == 0) {
        error_set(error, ERROR_INVALID, "has no tenant below its header");
        return NULL;
    }
    GPtrArray *entries = tenant_entries_new();
    for (guint i = 0; i < sheet.rows->len; i++)
        read_row(entries, &sheet, sheet.rows->pdata[i]);
    return entries;
}

static char *cell_of(const Tenant *tenant, const Setting *setting)
{
    g_autofree char *value =
        tenant_value_respelled(setting, settings_given(tenant->settings, setting->key));
    bool is_number = setting->parse == setting_count || setting->parse == setting_time_of_day;
    return is_number ? g_steal_pointer(&value) : sheet_protect(value);
}

/* For no tenant, the header. */
static void append_row(GString *sheet, const Tenant *tenant)
{
    g_autoptr(GPtrArray) cells = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(cells, sheet_protect(tenant != NULL ? tenant->id : ID));
    for (const Setting *setting = TENANT_SETTINGS; setting->key != NULL; setting++)
        if (!setting->secret)
            g_ptr_array_add(cells,
                            tenant != NULL ? cell_of(tenant, setting) : g_strdup(setting->key));
    sheet_append_row(sheet, cells);
}

char *tenant_sheet_write(const GPtrArray *tenants)
{
    GString *sheet = sheet_begin();
    append_row(sheet, NULL);
    for (guint i = 0; i < tenants->len; i++)
        append_row(sheet, tenants->pdata[i]);
    return g_string_free(sheet, FALSE);
}
