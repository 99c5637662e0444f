/* A small table of OpenMRS's metadata, such as its encounter types, held in memory for one read. */
#pragma once

#include "common/sql/sql.h"
#include "plugin-agent/openmrs/distributions.h"

typedef struct {
    int64_t id;
    char *uuid;
    char *name;
    bool coded; /* of an attribute type: its values are concepts' ids */
    char *folded_uuid;
    char *folded_name;
} CatalogueRow;

/* An array of CatalogueRow. */
GPtrArray *catalogue_new(void);
/* Adds the rows of a query whose columns are the id, the uuid, the name and `coded`. */
MUST_USE bool catalogue_read(GPtrArray *catalogue, Sql *sql, const char *query, const Value *values,
                             GError **error);
/* The borrowed rows that have the reference's id, or its word as name or uuid in any case. */
GPtrArray *catalogue_find(const GPtrArray *catalogue, Reference reference);
/* Adds their ids to a list such as "3,7". False if there is no such row. */
bool catalogue_add_ids(const GPtrArray *catalogue, Reference reference, GString *ids);

bool reference_is_given(Reference reference);
/* What a setting's item names: an id if it is a number, and else a name or uuid. It is borrowed. */
Reference reference_from_setting(char *item);
bool id_list_has(const GString *ids, int64_t id);
/* False if the list has it already. */
bool id_list_add(GString *ids, int64_t id);
