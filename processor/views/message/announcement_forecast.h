/* What an announcement would do: the real plan, made for copies that are never saved. */
#pragma once

#include "processor/rules/appointment/appointment.h"
#include "processor/store/store.h"

typedef struct {
    int64_t visits;     /* that it is for */
    int64_t recipients; /* phones and email addresses that have yet to get it */
    int64_t told;       /* those that have it already */
    int64_t segments;
    GHashTable *costs;              /* by currency, each an int64_t */
    int64_t unpriced;               /* recipients whose provider has no price */
    int64_t left_out[REASON_COUNT]; /* visits */
    Instant goes_at;
    bool exceeds_budget;
} Forecast;

void forecast_clear(Forecast *forecast);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Forecast, forecast_clear)

MUST_USE bool announcement_forecast(Store *store, Announcement *announcement,
                                    const GPtrArray *appointment_ids, Forecast *forecast,
                                    GError **error);
