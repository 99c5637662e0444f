/* What this OpenMRS has: its modules, its columns, and where it keeps phones and consent. */
#pragma once

#include "plugin-agent/openmrs/dictionary.h"

typedef enum {
    MODULE_APPOINTMENTS, /* OpenMRS 3, Bahmni, KenyaEMR, UgandaEMR */
    MODULE_SCHEDULING,   /* Reference Application 2.x */
    MODULE_COUNT,
} Module;

/* Where one detail about a patient is recorded: in person attributes, in obs, or nowhere. */
typedef struct {
    GString *type_ids;           /* "9,15", best first */
    GString *names;              /* of those, or of the concept */
    bool coded;                  /* the value is a concept's id */
    GString *concept_ids;        /* "5,6": the latest obs of any of these holds it */
    GString *ignored_answer_ids; /* an obs with one of these as its value_coded is passed over */
} Detail;

typedef struct {
    GHashTable *columns; /* "table" and "table.column", each to its collation or "" */
    Dictionary *dictionary;
    const char *distribution; /* its name, or NULL */
    Detail phone;
    Detail alternate_phone;
    Detail email;
    Detail language;
    Detail channel;
    Detail consent;      /* where the site's settings say */
    Detail form_consent; /* where a distribution's forms ask for it */
    Detail call_only;
    Detail supporter;         /* a treatment supporter's phone */
    const char *true_concept; /* the id that this site's forms store for "yes" */

    /* Each of these is a list such as "3,7", and is empty if the site has none. */
    GString *return_date_ids;   /* concepts, whether or not return dates are turned on */
    GString *consent_given_ids; /* answers to form_consent */
    GString *consent_refused_ids;
    GString *general_type_ids; /* encounter types that say nothing of the kind of care */
    GString *admission_type_ids;
    GString *discharge_type_ids;
    GString *ward_visit_type_ids;
    GString *guardian_relationship_ids; /* types in which person A is B's parent or guardian */
} Layout;

/* Fails if a setting names an attribute or concept that is not there. */
Layout *layout_discover(Sql *sql, const AgentConfig *config, GError **error);
void layout_free(Layout *layout);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Layout, layout_free)

/* A table, or table.column, that this account can see. */
bool layout_has(const Layout *layout, const char *name);
bool layout_has_columns(const Layout *layout, const char *table, const char *list);
bool layout_has_module(const Layout *layout, Module module);
bool layout_has_any_module(const Layout *layout);
const char *module_name(Module module);
/* Whether this distribution gives that time of day to bookings that have none. */
bool layout_is_made_up_time(const Layout *layout, Duration time_of_day);
/* The ids of the encounter types with that name or uuid, such as "3,7"; "" for none. */
char *layout_encounter_type_ids(const Layout *layout, const char *name_or_uuid);
/* NULL if there is none with that id. */
const CatalogueRow *layout_encounter_type(const Layout *layout, int64_t id);
