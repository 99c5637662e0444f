/* What a site's last heartbeat says is wrong with how its OpenMRS is read. */
#pragma once

#include "processor/rules/site/site.h"
#include "processor/views/site/setup_warnings.h"

/* The words do not name the site. Counts of patients are left out unless `with_counts`. */
void site_findings_list(const Site *site, bool with_counts, SetupWarningVisitor *visit,
                        void *context);
/* The finding that most concerns the clinic's staff, as a word that a page can translate; or NULL.
 */
const char *site_findings_cause(const Site *site);
