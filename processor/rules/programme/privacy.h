/* Whose visits a member of staff may not see. */
#pragma once

#include "processor/rules/programme/service.h"

/* A visit is filed under its programme's name, under AWAITING_MAPPING, or under NULL. */
#define AWAITING_MAPPING "?"
const char *privacy_filing(Placement placement);

/* The filings, borrowed, that are hidden from someone who was given this list of programmes. */
GPtrArray *privacy_hidden_filings(const Tenant *tenant, const char *given);
/* Whether it is hidden from someone who was given none. */
bool privacy_applies(const Tenant *tenant, Placement placement);
bool privacy_hides_filing(const Tenant *tenant, const char *filing);
