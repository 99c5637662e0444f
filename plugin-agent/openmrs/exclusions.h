/* The services and locations whose appointments never leave the site. */
#pragma once

#include "plugin-agent/config_file.h"
#include "plugin-agent/openmrs/layout.h"
#include "plugin-agent/pins.h"

/* One name or uuid of one of those settings. */
typedef struct {
    const char *setting;
    char *item;
    char *written;     /* the item with its pins */
    GPtrArray *uuids;  /* of every row that it has ever matched, so that a new name is no way out */
    bool unmatched;    /* OpenMRS has none of those rows */
    char *renamed;     /* the uuid of one that only the state still ties to it, or NULL */
    bool covers_forms; /* it matched an encounter type or a form, as return dates have */
} Exclusion;

/* A row of OpenMRS that an exclusion can name. */
typedef struct {
    const char *setting;
    const char *kind; /* such as "service" */
    bool is_form;     /* or an encounter type */
    char *name;
    char *uuid;
} Excludable;

/* An array of Excludable, by kind and name: those of one setting, or for NULL of both. */
GPtrArray *excludables_read(Sql *sql, const Layout *layout, const char *setting, GError **error);

/* An array of Exclusion, which have matched nothing yet. */
GPtrArray *exclusions_from_config(const AgentConfig *config);
/* Brings each up to date with OpenMRS's rows. */
MUST_USE bool exclusions_match(GPtrArray *exclusions, Sql *sql, const Layout *layout,
                               GError **error);
bool exclusions_cover(const GPtrArray *exclusions, const char *setting, const char *name,
                      const char *uuid);
/* Such a site means to keep some care to itself, and has not said which forms belong to that. */
bool exclusions_name_only_booked_services(const GPtrArray *exclusions);
