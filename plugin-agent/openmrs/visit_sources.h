/* Where this OpenMRS records that a patient came or left, and whether the account may read it. */
#pragma once

#include "plugin-agent/openmrs/layout.h"

typedef struct {
    char *problem;        /* why visits cannot be read, and what to do; or NULL */
    GString *ignored_ids; /* "0,8,9": the encounter types that are no visit */
    GPtrArray *ignored_names;
    GPtrArray *unmatched; /* items of non_visit_types that name no encounter type */
    GString *is_exit;     /* a condition on obs; empty if the site has none */
    GString *is_death;    /* the same for a death */
} VisitSources;

VisitSources *visit_sources_discover(const Layout *layout, const AgentConfig *config);
void visit_sources_free(VisitSources *sources);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(VisitSources, visit_sources_free)
