#include "plugin-agent/openmrs/visit_sources.h"

#include "common/base/text.h"
#include "plugin-agent/openmrs/cell.h"

#include <inttypes.h>

/* Tracing, exits, lab results and documents, which staff record while the patient is away. */
#define KNOWN_NON_VISITS                                                                       \
    "1495edf8-2df2-11e9-b210-d663bd873d93,2bdada65-4c72-4a48-8730-859890e25cee,"               \
    "CCC Defaulter Tracing,Defaulter Tracing,Missed Appointment Tracking,HIV Discontinuation," \
    "LAB_RESULT,Lab Results,VALIDATION NOTES,Patient Document,RADIOLOGY,Attachment Upload"

typedef struct {
    const char *table;
    const char *columns;
} Need;

static const Need FOR_VISITS[] = {
    {"visit", "visit_id,patient_id,date_started,voided"},
    {"encounter",
     "encounter_id,encounter_type,patient_id,visit_id,encounter_datetime,date_created,voided"},
    {"encounter_type", "encounter_type_id,name,uuid"},
};
static const Need FOR_EXITS = {"obs", "person_id,concept_id,value_coded,obs_datetime,voided"};
static const Need FOR_UUIDS = {"concept", "concept_id,uuid"};

typedef struct {
    Sql *sql;
    const Layout *layout;
    GPtrArray *lacking; /* tables */
    VisitSources *sources;
} Search;

static bool require(Search *search, const Need *need)
{
    bool has_all = layout_has_columns(search->layout, need->table, need->columns);
    if (!has_all && !g_ptr_array_find(search->lacking, need->table, NULL))
        g_ptr_array_add(search->lacking, (char *)need->table);
    return has_all;
}

static bool find_ignored_types(Search *search, const char *setting, GError **error)
{
    VisitSources *sources = search->sources;
    g_autoptr(SqlRows) rows = sql_query(
        search->sql, "SELECT encounter_type_id, name, uuid FROM encounter_type ORDER BY name", NULL,
        error);
    g_autofree char *list = g_strconcat(KNOWN_NON_VISITS, ",", setting, NULL);
    while (rows != NULL && sql_next(rows)) {
        int64_t id = sql_take_int(rows);
        g_autofree char *name = cell_take_text(rows);
        g_autofree char *uuid = cell_take_text(rows);
        if (!text_list_has(list, name) && !text_list_has(list, uuid))
            continue;
        g_string_append_printf(sources->ignored_ids, ",%" PRId64, id);
        g_ptr_array_add(sources->ignored_names, g_strdup(name != NULL ? name : uuid));
        for (guint i = sources->unmatched->len; i-- > 0;)
            if (text_alike(sources->unmatched->pdata[i], name) ||
                text_alike(sources->unmatched->pdata[i], uuid))
                g_ptr_array_remove_index(sources->unmatched, i);
    }
    return rows != NULL;
}

static bool append_concept(Search *search, const char *column, const char *wanted, GError **error)
{
    VisitSources *sources = search->sources;
    int64_t id = 0;
    if (!g_ascii_string_to_signed(wanted, 10, 1, G_MAXINT, &id, NULL) &&
        require(search, &FOR_UUIDS) && g_str_is_ascii(wanted) &&
        !sql_query_int(search->sql, "SELECT concept_id FROM concept WHERE uuid = ?",
                       VALUES(as_text(wanted)), &id, error))
        return false;
    if (id == 0 && sources->problem == NULL)
        sources->problem = g_strdup_printf(
            "exit_concepts: OpenMRS has no concept \"%s\"; give its uuid or id", wanted);
    g_string_append_printf(sources->is_exit, "%s = %" PRId64, column, id);
    return true;
}

static bool find_exits(Search *search, const char *setting, GError **error)
{
    g_autoptr(GPtrArray) items = text_split_list(setting);
    for (guint i = 0; i < items->len && require(search, &FOR_EXITS); i++) {
        g_auto(GStrv) parts = g_strsplit(items->pdata[i], "=", 2);
        if (!append_concept(search, i == 0 ? "concept_id" : " OR concept_id", g_strstrip(parts[0]),
                            error) ||
            (parts[1] != NULL &&
             !append_concept(search, " AND value_coded", g_strstrip(parts[1]), error)))
            return false;
    }
    return true;
}

static void blame_lacking(const Search *search, const AgentConfig *config)
{
    g_autofree char *tables = text_join(search->lacking, ", ");
    g_autofree char *database = sql_identifier(config->openmrs->path);
    g_free(search->sources->problem);
    search->sources->problem =
        g_strdup_printf("the account cannot read all of %s; GRANT SELECT on %s, or ON %s.*", tables,
                        search->lacking->len > 1 ? "those tables" : "that table", database);
}

VisitSources *visit_sources_discover(Sql *sql, const Layout *layout, const AgentConfig *config,
                                     GError **error)
{
    g_autoptr(VisitSources) sources = g_new0(VisitSources, 1);
    sources->ignored_ids = g_string_new("0");
    sources->ignored_names = g_ptr_array_new_with_free_func(g_free);
    sources->unmatched = text_split_list(config->non_visit_types);
    sources->is_exit = g_string_new(NULL);
    g_autoptr(GPtrArray) lacking = g_ptr_array_new();
    Search search = {.sql = sql, .layout = layout, .lacking = lacking, .sources = sources};
    for (size_t i = 0; i < G_N_ELEMENTS(FOR_VISITS); i++)
        require(&search, &FOR_VISITS[i]);
    if ((lacking->len == 0 && !find_ignored_types(&search, config->non_visit_types, error)) ||
        !find_exits(&search, config->exit_concepts, error))
        return NULL;
    if (lacking->len > 0)
        blame_lacking(&search, config);
    return g_steal_pointer(&sources);
}

void visit_sources_free(VisitSources *sources)
{
    if (sources == NULL)
        return;
    g_free(sources->problem);
    g_string_free(sources->ignored_ids, TRUE);
    g_ptr_array_unref(sources->ignored_names);
    g_ptr_array_unref(sources->unmatched);
    g_string_free(sources->is_exit, TRUE);
    g_free(sources);
}
