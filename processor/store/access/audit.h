/* Who did what. No entry holds a secret or a patient's details. */
#pragma once

#include "processor/store/store.h"

/* The store's actor, or else whoever runs this command. */
char *audit_actor(const Store *store);

/* In that name. `subject` and `detail` may be NULL. */
MUST_USE bool audit_add(Store *store, const char *action, const char *subject, const char *detail,
                        GError **error);
/* The same, unless the actor has had this very look in the last ten minutes, as a page that updates
 * does. */
MUST_USE bool audit_note_look(Store *store, const char *action, const char *subject,
                              const char *detail, GError **error);

/* Rows of at, actor, action, subject and detail, newest first. */
MUST_USE bool audit_list(Store *store, const char *subject, int64_t limit, RowSink sink,
                         GError **error);
