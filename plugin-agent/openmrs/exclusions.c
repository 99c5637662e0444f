#include "plugin-agent/openmrs/exclusions.h"

#include "common/base/text.h"
#include "plugin-agent/openmrs/cell.h"

typedef struct {
    const char *name;
    const char *setting;
    const char *kind;
    bool holds_forms;
} Table;

static const Table TABLES[] = {
    {"appointment_service", EXCLUDE_SERVICES, "service", false},
    {"appointmentscheduling_appointment_type", EXCLUDE_SERVICES, "service", false},
    {"encounter_type", EXCLUDE_SERVICES, "encounter type", true},
    {"form", EXCLUDE_SERVICES, "form", true},
    {"location", EXCLUDE_LOCATIONS, "location", false},
};

static void excludable_free(void *data)
{
    Excludable *row = data;
    g_free(row->name);
    g_free(row->uuid);
    g_free(row);
}

static bool read_table(GPtrArray *all, Sql *sql, const Table *table, GError **error)
{
    g_autofree char *query = g_strdup_printf("SELECT name, uuid FROM %s ORDER BY 1", table->name);
    g_autoptr(SqlRows) rows = sql_query(sql, query, NULL, error);
    while (rows != NULL && sql_next(rows)) {
        Excludable *row = g_new(Excludable, 1);
        *row = (Excludable){
            .setting = table->setting, .kind = table->kind, .is_form = table->holds_forms};
        row->name = cell_take_text(rows);
        row->uuid = cell_take_text(rows);
        g_ptr_array_add(all, row);
    }
    return rows != NULL;
}

GPtrArray *excludables_read(Sql *sql, const Layout *layout, const char *setting, GError **error)
{
    g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func(excludable_free);
    for (size_t i = 0; i < G_N_ELEMENTS(TABLES); i++)
        if ((setting == NULL || text_equal(setting, TABLES[i].setting)) &&
            layout_has_columns(layout, TABLES[i].name, "name,uuid") &&
            !read_table(all, sql, &TABLES[i], error))
            return NULL;
    return g_steal_pointer(&all);
}

static void exclusion_free(void *data)
{
    Exclusion *exclusion = data;
    g_free(exclusion->item);
    g_free(exclusion->written);
    g_ptr_array_unref(exclusion->uuids);
    g_free(exclusion->renamed);
    g_free(exclusion);
}

static void add_items(GPtrArray *exclusions, const char *setting, const char *list)
{
    g_autoptr(GPtrArray) items = text_split_list(list);
    for (guint i = 0; i < items->len; i++) {
        Exclusion *exclusion = g_new0(Exclusion, 1);
        exclusion->setting = setting;
        exclusion->written = g_strdup(items->pdata[i]);
        exclusion->item = pins_strip(exclusion->written);
        exclusion->uuids = pins_of(exclusion->written);
        g_ptr_array_add(exclusions, exclusion);
    }
}

GPtrArray *exclusions_from_config(const AgentConfig *config)
{
    GPtrArray *exclusions = g_ptr_array_new_with_free_func(exclusion_free);
    add_items(exclusions, EXCLUDE_SERVICES, config->exclude_services);
    add_items(exclusions, EXCLUDE_LOCATIONS, config->exclude_locations);
    return exclusions;
}

static bool names(const Exclusion *exclusion, const char *name, const char *uuid)
{
    return text_alike(exclusion->item, name) || text_alike(exclusion->item, uuid);
}

static gboolean is_same_uuid(const void *a, const void *b)
{
    return g_ascii_strcasecmp(a, b) == 0;
}

static bool has_uuid(GPtrArray *uuids, const char *uuid)
{
    return uuid != NULL && g_ptr_array_find_with_equal_func(uuids, uuid, is_same_uuid, NULL);
}

static bool is_pinned(const Exclusion *exclusion, const char *uuid)
{
    g_autoptr(GPtrArray) pins = pins_of(exclusion->written);
    return has_uuid(pins, uuid);
}

static void match_row(Exclusion *exclusion, const Excludable *row)
{
    bool named = names(exclusion, row->name, row->uuid);
    bool followed = has_uuid(exclusion->uuids, row->uuid);
    if (!named && !followed)
        return;
    exclusion->unmatched = false;
    exclusion->covers_forms = exclusion->covers_forms || row->is_form;
    if (!followed && row->uuid != NULL)
        g_ptr_array_add(exclusion->uuids, g_strdup(row->uuid));
    if (!named && !is_pinned(exclusion, row->uuid))
        text_replace(&exclusion->renamed, row->uuid);
}

static bool match_setting(const GPtrArray *exclusions, const char *setting, Sql *sql,
                          const Layout *layout, GError **error)
{
    g_autoptr(GPtrArray) rows = NULL;
    for (guint i = 0; i < exclusions->len; i++) {
        Exclusion *exclusion = exclusions->pdata[i];
        if (!text_equal(exclusion->setting, setting))
            continue;
        if (rows == NULL)
            rows = excludables_read(sql, layout, setting, error);
        if (rows == NULL)
            return false;
        exclusion->unmatched = true;
        for (guint r = 0; r < rows->len; r++)
            match_row(exclusion, rows->pdata[r]);
    }
    return true;
}

bool exclusions_match(GPtrArray *exclusions, Sql *sql, const Layout *layout, GError **error)
{
    return match_setting(exclusions, EXCLUDE_SERVICES, sql, layout, error) &&
           match_setting(exclusions, EXCLUDE_LOCATIONS, sql, layout, error);
}

bool exclusions_cover(const GPtrArray *exclusions, const char *setting, const char *name,
                      const char *uuid)
{
    for (guint i = 0; i < exclusions->len; i++) {
        const Exclusion *exclusion = exclusions->pdata[i];
        if (text_equal(exclusion->setting, setting) &&
            (has_uuid(exclusion->uuids, uuid) || names(exclusion, name, uuid)))
            return true;
    }
    return false;
}

bool exclusions_name_only_booked_services(const GPtrArray *exclusions)
{
    bool excludes = false;
    for (guint i = 0; i < exclusions->len; i++) {
        const Exclusion *exclusion = exclusions->pdata[i];
        if (exclusion->covers_forms)
            return false;
        excludes = excludes || text_equal(exclusion->setting, EXCLUDE_SERVICES);
    }
    return excludes;
}
