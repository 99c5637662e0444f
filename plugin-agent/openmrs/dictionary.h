/* This site's metadata, read once for each snapshot, and the distribution that it shows. */
#pragma once

#include "plugin-agent/config.h"
#include "plugin-agent/openmrs/catalogue.h"

/* Each catalogue is empty if its table is missing or the account may not read it. */
typedef struct {
    const Distributions *distributions;
    const char *distribution; /* the one that is set or recognised, or NULL */
    GPtrArray *attribute_types;
    GPtrArray *encounter_types;
    GPtrArray *visit_types;
    GPtrArray *relationship_types;
    GPtrArray *concepts; /* only those that a distribution or a setting names */
    bool has_concepts;
    GHashTable *properties; /* likewise */
} Dictionary;

/* `columns` has a key "table.column" for each that the account can see. */
Dictionary *dictionary_read(Sql *sql, GHashTable *columns, const AgentConfig *config,
                            GError **error);
void dictionary_free(Dictionary *dictionary);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Dictionary, dictionary_free)

/* The borrowed items of a topic that hold at this site. */
GPtrArray *dictionary_known(const Dictionary *dictionary, Topic topic);
/* Whether the item names a row that this site lacks, or that the account cannot see. */
bool dictionary_lacks(const Dictionary *dictionary, const Known *known);
/* The ids of the rows that those items name, such as "3,7". */
GString *dictionary_known_ids(const Dictionary *dictionary, Topic topic);
GString *dictionary_known_concepts(const Dictionary *dictionary, Topic topic);
/* 0 if there is no such concept. An id is taken on trust where concepts cannot be read. */
int64_t dictionary_concept_id(const Dictionary *dictionary, Reference reference);
/* A global property that a distribution names, or concept.true. NULL if it is unset. */
const char *dictionary_property(const Dictionary *dictionary, const char *name);
