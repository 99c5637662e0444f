#include "plugin-agent/openmrs/dictionary.h"

#include "common/base/text.h"
#include "plugin-agent/openmrs/cell.h"

typedef struct {
    Sql *sql;
    GHashTable *columns;
    Dictionary *dictionary;
} Reading;

static bool can_read(const Reading *reading, const char *table, const char *column)
{
    g_autofree char *name = g_strconcat(table, ".", column, NULL);
    return g_hash_table_contains(reading->columns, name);
}

static bool read_types(const Reading *reading, GPtrArray *catalogue, const char *table,
                       const char *name, GError **error)
{
    g_autofree char *id = g_strconcat(table, "_id", NULL);
    if (!can_read(reading, table, id) || !can_read(reading, table, "uuid") ||
        !can_read(reading, table, name))
        return true;
    g_autofree char *query =
        g_strdup_printf("SELECT %s, uuid, %s, 0 FROM %s ORDER BY 3, 1", id, name, table);
    return catalogue_read(catalogue, reading->sql, query, NULL, error);
}

/* Only ASCII can be compared with a column of any character set, and a uuid is ASCII. */
static void want_concept(GPtrArray *uuids, GString *ids, Reference reference)
{
    if (reference.id != 0)
        id_list_add(ids, reference.id);
    else if (reference.word != NULL && g_str_is_ascii(reference.word))
        g_ptr_array_add(uuids, g_strdup(reference.word));
}

static void want_setting(GPtrArray *uuids, GString *ids, const char *setting)
{
    g_auto(GStrv) items = g_strsplit_set(setting != NULL ? setting : "", ",=", -1);
    for (char **item = items; *item != NULL; item++)
        want_concept(uuids, ids, reference_from_setting(g_strstrip(*item)));
}

static bool read_concepts(const Reading *reading, const AgentConfig *config, GError **error)
{
    Dictionary *dictionary = reading->dictionary;
    dictionary->has_concepts =
        can_read(reading, "concept", "concept_id") && can_read(reading, "concept", "uuid");
    if (!dictionary->has_concepts)
        return true;
    g_autoptr(GPtrArray) uuids = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GString) ids = g_string_new("0");
    for (guint i = 0; i < config->distributions->items->len; i++) {
        const Known *known = config->distributions->items->pdata[i];
        if (topic_names_concepts(known->topic)) {
            want_concept(uuids, ids, known->row);
            want_concept(uuids, ids, known->answer);
        }
    }
    want_setting(uuids, ids, config->return_date_concepts);
    want_setting(uuids, ids, config->exit_concepts);
    g_autofree char *query =
        g_strdup_printf("SELECT concept_id, uuid, NULL, 0 FROM concept WHERE uuid IN (?) UNION"
                        " SELECT concept_id, uuid, NULL, 0 FROM concept WHERE concept_id IN (%s)",
                        ids->str);
    return catalogue_read(dictionary->concepts, reading->sql, query, VALUES(as_texts(uuids)),
                          error);
}

static bool read_properties(const Reading *reading, GError **error)
{
    if (!can_read(reading, "global_property", "property_value"))
        return true;
    Dictionary *dictionary = reading->dictionary;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_ptr_array_add(names, (char *)"concept.true");
    for (guint i = 0; i < dictionary->distributions->items->len; i++) {
        const Known *known = dictionary->distributions->items->pdata[i];
        if (topic_names_properties(known->topic))
            g_ptr_array_add(names, known->row.word);
    }
    g_autoptr(SqlRows) rows = sql_query(
        reading->sql, "SELECT property, property_value FROM global_property WHERE property IN (?)",
        VALUES(as_texts(names)), error);
    while (rows != NULL && sql_next(rows)) {
        char *name = g_ascii_strdown(sql_take_text(rows), -1);
        g_hash_table_insert(dictionary->properties, name, cell_take_text(rows));
    }
    return rows != NULL;
}

static bool has_row(const GPtrArray *catalogue, Reference reference)
{
    g_autoptr(GPtrArray) rows = catalogue_find(catalogue, reference);
    return rows->len > 0;
}

/* NULL for a topic whose items are not rows. */
static const GPtrArray *catalogue_of(const Dictionary *dictionary, Topic topic)
{
    switch (topic) {
    case TOPIC_SIGN_ATTRIBUTES:
    case TOPIC_PHONES:
    case TOPIC_ALTERNATE_PHONES:
    case TOPIC_EMAILS:
    case TOPIC_SUPPORTER_ATTRIBUTES:
        return dictionary->attribute_types;
    case TOPIC_SIGN_ENCOUNTER_TYPES:
    case TOPIC_NON_VISITS:
    case TOPIC_EXIT_TYPES:
    case TOPIC_DEATH_TYPES:
    case TOPIC_GENERAL_TYPES:
    case TOPIC_ADMISSIONS:
        return dictionary->encounter_types;
    case TOPIC_WARD_VISITS:
        return dictionary->visit_types;
    case TOPIC_GUARDIANS:
        return dictionary->relationship_types;
    default:
        return topic_names_concepts(topic) ? dictionary->concepts : NULL;
    }
}

bool dictionary_lacks(const Dictionary *dictionary, const Known *known)
{
    const GPtrArray *catalogue = catalogue_of(dictionary, known->topic);
    return catalogue != NULL &&
           (!has_row(catalogue, known->row) ||
            (reference_is_given(known->answer) && !has_row(catalogue, known->answer)));
}

static bool is_sign_shown(const Dictionary *dictionary, const Known *known)
{
    if (known->topic != TOPIC_SIGN_PROPERTIES)
        return topic_is_sign(known->topic) && !dictionary_lacks(dictionary, known);
    const char *value = dictionary_property(dictionary, known->row.word);
    return value != NULL && !text_alike(value, "false");
}

static const char *recognise(const Dictionary *dictionary)
{
    const Distributions *distributions = dictionary->distributions;
    for (guint n = 0; n < distributions->names->len; n++)
        for (guint i = 0; i < distributions->items->len; i++) {
            const Known *known = distributions->items->pdata[i];
            if (known->distribution == distributions->names->pdata[n] &&
                is_sign_shown(dictionary, known))
                return known->distribution;
        }
    return NULL;
}

Dictionary *dictionary_read(Sql *sql, GHashTable *columns, const AgentConfig *config,
                            GError **error)
{
    g_autoptr(Dictionary) dictionary = g_new(Dictionary, 1);
    *dictionary = (Dictionary){
        .distributions = config->distributions,
        .attribute_types = catalogue_new(),
        .encounter_types = catalogue_new(),
        .visit_types = catalogue_new(),
        .relationship_types = catalogue_new(),
        .concepts = catalogue_new(),
        .properties = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
    };
    const Reading reading = {.sql = sql, .columns = columns, .dictionary = dictionary};
    if ((can_read(&reading, "person_attribute_type", "name") &&
         !catalogue_read(
             dictionary->attribute_types, sql,
             "SELECT person_attribute_type_id, uuid, name, format = 'org.openmrs.Concept'"
             " FROM person_attribute_type ORDER BY retired, person_attribute_type_id",
             NULL, error)) ||
        !read_types(&reading, dictionary->encounter_types, "encounter_type", "name", error) ||
        !read_types(&reading, dictionary->visit_types, "visit_type", "name", error) ||
        !read_types(&reading, dictionary->relationship_types, "relationship_type", "a_is_to_b",
                    error) ||
        !read_concepts(&reading, config, error) || !read_properties(&reading, error))
        return NULL;
    dictionary->distribution = config->distribution != NULL
                                   ? distributions_find(config->distributions, config->distribution)
                                   : recognise(dictionary);
    return g_steal_pointer(&dictionary);
}

void dictionary_free(Dictionary *dictionary)
{
    if (dictionary == NULL)
        return;
    g_ptr_array_unref(dictionary->attribute_types);
    g_ptr_array_unref(dictionary->encounter_types);
    g_ptr_array_unref(dictionary->visit_types);
    g_ptr_array_unref(dictionary->relationship_types);
    g_ptr_array_unref(dictionary->concepts);
    g_hash_table_unref(dictionary->properties);
    g_free(dictionary);
}

GPtrArray *dictionary_known(const Dictionary *dictionary, Topic topic)
{
    return distributions_known(dictionary->distributions, dictionary->distribution, topic);
}

GString *dictionary_known_ids(const Dictionary *dictionary, Topic topic)
{
    const GPtrArray *catalogue = catalogue_of(dictionary, topic);
    GString *ids = g_string_new(NULL);
    g_autoptr(GPtrArray) items = dictionary_known(dictionary, topic);
    for (guint i = 0; i < items->len; i++)
        catalogue_add_ids(catalogue, ((const Known *)items->pdata[i])->row, ids);
    return ids;
}

GString *dictionary_known_concepts(const Dictionary *dictionary, Topic topic)
{
    GString *ids = g_string_new(NULL);
    g_autoptr(GPtrArray) items = dictionary_known(dictionary, topic);
    for (guint i = 0; i < items->len; i++) {
        int64_t id = dictionary_concept_id(dictionary, ((const Known *)items->pdata[i])->row);
        if (id != 0)
            id_list_add(ids, id);
    }
    return ids;
}

int64_t dictionary_concept_id(const Dictionary *dictionary, Reference reference)
{
    if (!dictionary->has_concepts)
        return reference.id;
    g_autoptr(GPtrArray) rows = catalogue_find(dictionary->concepts, reference);
    return rows->len > 0 ? ((const CatalogueRow *)rows->pdata[0])->id : 0;
}

const char *dictionary_property(const Dictionary *dictionary, const char *name)
{
    g_autofree char *key = g_ascii_strdown(name, -1);
    return g_hash_table_lookup(dictionary->properties, key);
}
