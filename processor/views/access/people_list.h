/* Who has access, and the links that give it. */
#pragma once

#include "processor/store/access/people.h"

/*
 * Those whom `manager` manages, or all for NULL. Rows of name, role, tenants, groups, programmes,
 * state, devices, usedAt, invitedBy and expiresAt. `state` is signed_in, invited or signed_out.
 */
MUST_USE bool people_list(Store *store, const Access *manager, RowSink sink, GError **error);
/* Rows of name, role, tenants, groups, state, link and expiresAt, from what invite_people() gave.
 */
void people_list_invitations(const CentreConfig *config, const GPtrArray *people,
                             const GPtrArray *codes, Duration lifetime, RowSink sink);
