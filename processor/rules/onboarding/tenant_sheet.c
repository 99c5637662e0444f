#include "processor/rules/onboarding/tenant_sheet.h"

#include "common/base/text.h"
#include "processor/rules/onboarding/sheet.h"

#define SEPARATORS ",;\t|"
#define ID "id"
#define NOTES "#"

/* "Time Zone", "--timezone" and "timezones" come to the same. */
static char *bare_name(const char *heading)
{
    g_autoptr(GString) name = g_string_new(NULL);
    for (const char *at = heading; *at != '\0'; at++)
        if (g_ascii_isalnum(*at))
            g_string_append_c(name, g_ascii_tolower(*at));
    return g_strndup(name->str, name->len - (g_str_has_suffix(name->str, "s") ? 1 : 0));
}

static bool is_named(const char *name, const char *key)
{
    g_autofree char *bare = bare_name(key);
    return text_equal(name, bare);
}

/* The key that a heading stands for, or ID, or NOTES. NULL if it is none of them. */
static const char *key_of(const char *heading)
{
    g_autofree char *name = bare_name(heading);
    if (g_str_has_prefix(heading, NOTES))
        return NOTES;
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

static bool find_header(const GPtrArray *rows, guint *at, guint *id_column)
{
    for (*at = 0; *at < rows->len; (*at)++) {
        const SheetRow *row = rows->pdata[*at];
        /* A title is one cell, whatever it says. */
        for (*id_column = 0; row->cells->len > 1 && *id_column < row->cells->len; (*id_column)++)
            if (text_equal(key_of(sheet_cell(row, *id_column)), ID))
                return true;
    }
    return false;
}

static char *place_of(const SheetRow *row, guint column)
{
    g_autofree char *name = sheet_column_name(column);
    return g_strdup_printf("row %d, column %s", row->number, name);
}

static bool refuse(const SheetRow *row, guint column, const char *why, GError **error)
{
    g_autofree char *place = place_of(row, column);
    g_autofree char *start = text_shortened(sheet_cell(row, column), 40);
    g_autofree char *cell = text_printable(start);
    return fail(error, ERROR_INVALID, "%s: \"%s\" %s", place, cell, why);
}

/* Gives `keys` one for each column: NULL where there is no heading. */
static bool read_header(const SheetRow *header, GPtrArray *keys, GError **error)
{
    for (guint column = 0; column < header->cells->len; column++) {
        const char *heading = sheet_cell(header, column);
        const char *key = key_of(heading);
        if (key == NULL && *heading != '\0')
            return refuse(header, column,
                          "is not a setting; `tenant export --csv` has them all, and a column of "
                          "your own needs a # before its heading",
                          error);
        if (key != NULL && !text_equal(key, NOTES) && g_ptr_array_find(keys, key, NULL))
            return refuse(header, column, "repeats an earlier column; keep one", error);
        g_ptr_array_add(keys, (char *)key);
    }
    return true;
}

static void add_cell(GPtrArray *entries, const char *id, const char *key, const SheetRow *row,
                     guint column)
{
    g_autofree char *place = place_of(row, column);
    tenant_entries_add(entries, id, key, sheet_unprotect(sheet_cell(row, column)), place);
}

static bool read_row(GPtrArray *entries, const SheetRow *row, const GPtrArray *keys,
                     guint id_column, GError **error)
{
    g_autofree char *id =
        tenant_value_respelled(&(Setting){0}, sheet_unprotect(sheet_cell(row, id_column)));
    for (guint column = 0; column < row->cells->len; column++) {
        const char *key = column < keys->len ? keys->pdata[column] : NULL;
        if (*sheet_cell(row, column) == '\0' || text_equal(key, NOTES))
            continue;
        if (key == NULL)
            return refuse(row, column, "has no heading; a cell with a comma needs quotes", error);
        if (*id == '\0')
            return refuse(row, column, "is in a row that has no id", error);
    }
    if (*id == '\0')
        return true;
    add_cell(entries, id, NULL, row, id_column);
    for (guint column = 0; column < keys->len; column++)
        if (tenant_setting_named(keys->pdata[column]) != NULL)
            add_cell(entries, id, keys->pdata[column], row, column);
    /* A file comes last, so that it replaces the text that an export has in the same row. */
    for (guint column = 0; column < keys->len; column++)
        if (*sheet_cell(row, column) != '\0' && g_str_has_suffix(keys->pdata[column], "_file"))
            add_cell(entries, id, keys->pdata[column], row, column);
    return true;
}

static GPtrArray *read_rows(const GPtrArray *rows, guint header, guint id_column, GError **error)
{
    g_autoptr(GPtrArray) keys = g_ptr_array_new();
    g_autoptr(GPtrArray) entries = tenant_entries_new();
    if (!read_header(rows->pdata[header], keys, error))
        return NULL;
    for (guint i = header + 1; i < rows->len; i++)
        if (!read_row(entries, rows->pdata[i], keys, id_column, error))
            return NULL;
    if (entries->len > 0)
        return g_steal_pointer(&entries);
    error_set(error, ERROR_INVALID, "has no tenant below its header");
    return NULL;
}

/* The separator is the one under which there is a header. */
GPtrArray *tenant_sheet_read(const char *text, GError **error)
{
    for (const char *separator = SEPARATORS; *separator != '\0'; separator++) {
        g_autoptr(GError) fault = NULL;
        g_autoptr(GPtrArray) rows = sheet_parse(text, *separator, &fault);
        guint header = 0;
        guint id_column = 0;
        if (!find_header(rows, &header, &id_column))
            continue;
        if (fault == NULL)
            return read_rows(rows, header, id_column, error);
        g_propagate_error(error, g_steal_pointer(&fault));
        return NULL;
    }
    error_set(error, ERROR_MISSING,
              "has no header, or a stray \" above it; it needs a row like id,name,timezone,region");
    return NULL;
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
