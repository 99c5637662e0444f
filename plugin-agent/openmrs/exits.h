/* Who has transferred, left care or died, by an obs or by a form of that kind. */
#pragma once

#include "common/protocol/facts.h"
#include "plugin-agent/openmrs/visit_sources.h"

typedef struct Exits Exits;

/* Exits are few and a patient's obs are many, so all are read at once. */
Exits *exits_read(Sql *sql, const Layout *layout, const VisitSources *sources,
                  const AgentConfig *config, Instant now, GError **error);
void exits_free(Exits *exits);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Exits, exits_free)

bool exits_are_none(const Exits *exits);
/* Gives an appointment the exit or the death that has come since the day it was booked. */
void exits_apply(const Exits *exits, int64_t person, int64_t booked_on, Facts *facts);
