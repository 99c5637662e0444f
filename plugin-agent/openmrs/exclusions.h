/* The services and locations whose appointments never leave the site. */
#pragma once

#include "plugin-agent/openmrs/layout.h"

#define EXCLUDE_SERVICES "exclude_services"
#define EXCLUDE_LOCATIONS "exclude_locations"

/* One name or uuid of one of those settings. */
typedef struct {
    const char *setting;
    char *item;
    GPtrArray *uuids;  /* of every row that it has ever matched, so that a new name is no way out */
    bool unmatched;    /* OpenMRS has none of those rows */
    char *renamed;     /* the uuid of one that only `uuids` still ties to it, or NULL */
    bool covers_forms; /* it matched an encounter type or a form, as return dates have */
} Exclusion;

/* An array of Exclusion, which have matched nothing yet. */
GPtrArray *exclusions_from_config(const AgentConfig *config);
/* Brings each up to date with OpenMRS's rows. */
MUST_USE bool exclusions_match(GPtrArray *exclusions, Sql *sql, const Layout *layout,
                               GError **error);
bool exclusions_cover(const GPtrArray *exclusions, const char *setting, const char *name,
                      const char *uuid);
