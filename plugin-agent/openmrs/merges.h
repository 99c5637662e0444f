/* Two records of one patient that OpenMRS has merged, as person_merge_log tells of them. */
#pragma once

#include "plugin-agent/openmrs/layout.h"

/* Run this before a query that has merges_into(). The server's default would cut the list short. */
#define MERGES_SESSION_SETUP "SET SESSION group_concat_max_len = 4096"

/* Each takes an expression for a person's id, and gives an expression. */

/* The id of the record that stays, which is the person's own if they were never merged away. */
char *merges_winner(const Layout *layout, const char *person);
/* The uuids of the records that were merged into the person's. */
char *merges_into(const Layout *layout, const char *person);
/* Takes that column. The newest merge is first, and there are up to MERGED_LIMIT; or NULL. */
GPtrArray *merges_take_uuids(SqlRows *rows);
