/* Where each of a tenant's rules in a programme comes from, for `why` and `preview`. */
#pragma once

#include "processor/rules/tenant/tenant.h"
#include "processor/rules/text/template.h"

/* Rows of programme, rule, value and from, which is programme, tenant or default. */
void rule_sources_list(const Tenant *tenant, const Programme *programme, RowSink sink);
/* The same three words for a text. `programme` may be NULL in both. */
const char *rule_sources_of_text(const Tenant *tenant, const Programme *programme,
                                 const Template *template);
