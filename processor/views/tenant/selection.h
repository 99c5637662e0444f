/* The tenants that a command is for: one by its id, those of --group, or --all. */
#pragma once

#include "common/cli/command.h"
#include "processor/store/store.h"

/* clang-format off */
#define GROUP_FLAGS {"group", "NAME...", "The tenants in this group"}, {"all", NULL, "Every tenant"}
/* clang-format on */

typedef struct {
    GPtrArray *ids;   /* sorted, with those that are set aside first */
    bool is_narrowed; /* by an id or a group */
} Selection;

/*
 * `id` is what the command was given as one, or NULL. With neither it nor a flag, every tenant is
 * selected. A group that has no tenant is an error.
 */
MUST_USE bool selection_read(Selection *selection, const Store *store, const Args *args,
                             const char *id, GError **error);
/* Whether --group or --all was given. */
bool selection_is_bulk(const Args *args);
/* Unless it is narrowed, it has removed tenants too. */
bool selection_has(const Selection *selection, const char *tenant_id);
void selection_clear(Selection *selection);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Selection, selection_clear)
