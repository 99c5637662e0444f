#include "plugin-agent/openmrs/exclusions.h"

#include "common/base/text.h"
#include "plugin-agent/openmrs/cell.h"

typedef struct {
    const char *setting;
    const char *name;
    bool holds_forms;
} Table;

static const Table TABLES[] = {
    {EXCLUDE_SERVICES, "appointment_service", false},
    {EXCLUDE_SERVICES, "appointmentscheduling_appointment_type", false},
    {EXCLUDE_SERVICES, "encounter_type", true},
    {EXCLUDE_SERVICES, "form", true},
    {EXCLUDE_LOCATIONS, "location", false},
};

static void exclusion_free(void *data)
{
    Exclusion *exclusion = data;
    g_free(exclusion->item);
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
        exclusion->item = g_strdup(items->pdata[i]);
        exclusion->uuids = g_ptr_array_new_with_free_func(g_free);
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

static bool follows(const Exclusion *exclusion, const char *uuid)
{
    return uuid != NULL &&
           g_ptr_array_find_with_equal_func(exclusion->uuids, uuid, g_str_equal, NULL);
}

static void match_row(Exclusion *exclusion, const Table *table, const char *name, const char *uuid)
{
    bool named = names(exclusion, name, uuid);
    bool followed = follows(exclusion, uuid);
    if (!named && !followed)
        return;
    exclusion->unmatched = false;
    exclusion->covers_forms = exclusion->covers_forms || table->holds_forms;
    if (named && !followed && uuid != NULL)
        g_ptr_array_add(exclusion->uuids, g_strdup(uuid));
    if (followed && !named)
        text_replace(&exclusion->renamed, uuid);
}

static bool match_table(const GPtrArray *exclusions, Sql *sql, const Table *table, GError **error)
{
    g_autofree char *query = g_strdup_printf("SELECT name, uuid FROM %s", table->name);
    g_autoptr(SqlRows) rows = sql_query(sql, query, NULL, error);
    while (rows != NULL && sql_next(rows)) {
        g_autofree char *name = cell_take_text(rows);
        g_autofree char *uuid = cell_take_text(rows);
        for (guint i = 0; i < exclusions->len; i++)
            match_row(exclusions->pdata[i], table, name, uuid);
    }
    return rows != NULL;
}

bool exclusions_match(GPtrArray *exclusions, Sql *sql, const Layout *layout, GError **error)
{
    for (guint i = 0; i < exclusions->len; i++)
        ((Exclusion *)exclusions->pdata[i])->unmatched = true;
    for (size_t t = 0; t < G_N_ELEMENTS(TABLES); t++) {
        g_autoptr(GPtrArray) concerned = g_ptr_array_new();
        for (guint i = 0; i < exclusions->len; i++)
            if (text_equal(((Exclusion *)exclusions->pdata[i])->setting, TABLES[t].setting))
                g_ptr_array_add(concerned, exclusions->pdata[i]);
        if (concerned->len > 0 && layout_has_columns(layout, TABLES[t].name, "name,uuid") &&
            !match_table(concerned, sql, &TABLES[t], error))
            return false;
    }
    return true;
}

bool exclusions_cover(const GPtrArray *exclusions, const char *setting, const char *name,
                      const char *uuid)
{
    for (guint i = 0; i < exclusions->len; i++) {
        const Exclusion *exclusion = exclusions->pdata[i];
        if (text_equal(exclusion->setting, setting) &&
            (follows(exclusion, uuid) || names(exclusion, name, uuid)))
            return true;
    }
    return false;
}
