/* How the centre and its sites are doing, for `status`, the dashboard and the metrics. */
#pragma once

#include "processor/store/send_limits.h"

#define INBOUND_LATE (15 * SECOND)

typedef struct {
    const Store *store;
    Meters *meters;
    GHashTable *sites;
    Instant caught_up_at;
} Survey;

/* It lasts until the store's next transaction. */
MUST_USE bool survey_take(Survey *survey, Store *store, GError **error);
void survey_clear(Survey *survey);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Survey, survey_clear)

/* Worst first. `tenant_id` may be NULL, and `limit` 0. */
void survey_list_sites(Survey *survey, const char *tenant_id, int64_t limit, RowSink sink);
void survey_list_providers(const Survey *survey, int64_t limit, RowSink sink);
