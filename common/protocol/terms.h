/*
 * What the centre tells an agent of how to read its site. A centre that sends terms also
 * understands return dates, so an agent sends those only once it has terms.
 */
#pragma once

#include "common/crypto/crypto.h"
#include "common/protocol/facts.h"

#define MOST_MISSING_DAYS 366
/* A heartbeat gives this as its terms' id until the agent has some. An older agent gives no id. */
#define NO_TERMS "none"

typedef struct {
    bool is_new_site;           /* it never ran a release that did not read return dates */
    int64_t missing_days;       /* how long missing patients stay listed; 0 for the watched days */
    GPtrArray *encounter_types; /* that programmes name; up to ENCOUNTER_TYPE_LIMIT, or NULL */
} Terms;

/* A command for the site. It is sealed like a cancellation. */
GBytes *terms_format(const Terms *terms);
MUST_USE bool terms_from_json(Terms *terms, const Json *object, GError **error);
/* It changes when the terms do. */
Id terms_id(const Terms *terms);
void terms_clear(Terms *terms);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Terms, terms_clear)
