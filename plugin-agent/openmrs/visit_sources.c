#include "plugin-agent/openmrs/visit_sources.h"

#include "common/base/text.h"

#include <inttypes.h>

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

/* False if `wanted` names no encounter type. */
static bool ignore_types(Search *search, Reference wanted)
{
    return catalogue_add_ids(search->layout->dictionary->encounter_types, wanted,
                             search->sources->ignored_ids);
}

static void find_ignored_types(Search *search, const char *setting)
{
    VisitSources *sources = search->sources;
    const Dictionary *dictionary = search->layout->dictionary;
    static const Topic TOPICS[] = {TOPIC_NON_VISITS, TOPIC_EXIT_TYPES, TOPIC_DEATH_TYPES};
    for (size_t topic = 0; topic < G_N_ELEMENTS(TOPICS); topic++) {
        g_autoptr(GPtrArray) known = dictionary_known(dictionary, TOPICS[topic]);
        for (guint i = 0; i < known->len; i++)
            ignore_types(search, ((const Known *)known->pdata[i])->row);
    }
    g_autoptr(GPtrArray) items = text_split_list(setting);
    for (guint i = 0; i < items->len; i++)
        if (!ignore_types(search, (Reference){.word = items->pdata[i]}))
            g_ptr_array_add(sources->unmatched, g_strdup(items->pdata[i]));
    for (guint i = 0; i < dictionary->encounter_types->len; i++) {
        const CatalogueRow *type = dictionary->encounter_types->pdata[i];
        if (id_list_has(sources->ignored_ids, type->id))
            g_ptr_array_add(sources->ignored_names,
                            g_strdup(type->name != NULL ? type->name : type->uuid));
    }
}

/* An `answer` of 0 stands for any. */
static void append_obs(GString *condition, int64_t concept, int64_t answer)
{
    g_string_append_printf(condition, "%sconcept_id = %" PRId64, condition->len > 0 ? " OR " : "",
                           concept);
    if (answer != 0)
        g_string_append_printf(condition, " AND value_coded = %" PRId64, answer);
}

static void append_known(GString *condition, const Dictionary *dictionary, Topic topic)
{
    g_autoptr(GPtrArray) items = dictionary_known(dictionary, topic);
    for (guint i = 0; i < items->len; i++) {
        const Known *known = items->pdata[i];
        int64_t concept = dictionary_concept_id(dictionary, known->row);
        int64_t answer = dictionary_concept_id(dictionary, known->answer);
        if (concept != 0 && (answer != 0 || !reference_is_given(known->answer)))
            append_obs(condition, concept, answer);
    }
}

static void find_known_exits(Search *search)
{
    const Layout *layout = search->layout;
    if (!layout_has_columns(layout, FOR_EXITS.table, FOR_EXITS.columns))
        return;
    append_known(search->sources->is_exit, layout->dictionary, TOPIC_EXITS);
    append_known(search->sources->is_death, layout->dictionary, TOPIC_DEATHS);
}

static int64_t find_set_concept(Search *search, char *wanted)
{
    Reference reference = reference_from_setting(g_strstrip(wanted));
    int64_t id = reference.id;
    if (id == 0 && require(search, &FOR_UUIDS))
        id = dictionary_concept_id(search->layout->dictionary, reference);
    if (id == 0 && search->sources->problem == NULL)
        search->sources->problem = g_strdup_printf(
            "exit_concepts: OpenMRS has no concept \"%s\"; give its uuid or id", wanted);
    return id;
}

static void find_set_exits(Search *search, const char *setting)
{
    g_autoptr(GPtrArray) items = text_split_list(setting);
    for (guint i = 0; i < items->len && require(search, &FOR_EXITS); i++) {
        g_auto(GStrv) parts = g_strsplit(items->pdata[i], "=", 2);
        int64_t concept = find_set_concept(search, parts[0]);
        int64_t answer = parts[1] != NULL ? find_set_concept(search, parts[1]) : 0;
        append_obs(search->sources->is_exit, concept, answer);
    }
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

VisitSources *visit_sources_discover(const Layout *layout, const AgentConfig *config)
{
    g_autoptr(VisitSources) sources = g_new0(VisitSources, 1);
    sources->ignored_ids = g_string_new("0");
    sources->ignored_names = g_ptr_array_new_with_free_func(g_free);
    sources->unmatched = g_ptr_array_new_with_free_func(g_free);
    sources->is_exit = g_string_new(NULL);
    sources->is_death = g_string_new(NULL);
    g_autoptr(GPtrArray) lacking = g_ptr_array_new();
    Search search = {.layout = layout, .lacking = lacking, .sources = sources};
    for (size_t i = 0; i < G_N_ELEMENTS(FOR_VISITS); i++)
        require(&search, &FOR_VISITS[i]);
    if (lacking->len == 0)
        find_ignored_types(&search, config->non_visit_types);
    find_known_exits(&search);
    find_set_exits(&search, config->exit_concepts);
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
    g_string_free(sources->is_death, TRUE);
    g_free(sources);
}
