/* What this OpenMRS has: its modules, its columns, and where it keeps phones and consent. */
#pragma once

#include "plugin-agent/config.h"

typedef enum {
    MODULE_APPOINTMENTS, /* OpenMRS 3, Bahmni, KenyaEMR, UgandaEMR */
    MODULE_SCHEDULING,   /* Reference Application 2.x */
    MODULE_COUNT,
} Module;

/* Where one detail about a patient is recorded: in person attributes, in obs, or nowhere. */
typedef struct {
    GString *type_ids; /* "9,15", best first */
    GString *names;    /* of those, or of the concept */
    bool coded;        /* the value is a concept's id */
    int64_t concept_id;
} Detail;

typedef struct {
    GHashTable *columns; /* "table" and "table.column", each to its collation or "" */
    Detail phone;
    Detail alternate_phone;
    Detail email;
    Detail language;
    Detail channel;
    Detail consent;
    Detail call_only;
    char *true_concept; /* the id that this site's forms store for "yes" */
} Layout;

/* Fails if a setting names an attribute or concept that is not there. */
Layout *layout_discover(Sql *sql, const AgentConfig *config, GError **error);
void layout_free(Layout *layout);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Layout, layout_free)

/* A table, or table.column, that this account can see. */
bool layout_has(const Layout *layout, const char *name);
bool layout_has_columns(const Layout *layout, const char *table, const char *list);
bool layout_has_module(const Layout *layout, Module module);
const char *module_name(Module module);
/* A global property. *value stays NULL if it is unset. */
MUST_USE bool layout_read_property(const Layout *layout, Sql *sql, const char *name, char **value,
                                   GError **error);
