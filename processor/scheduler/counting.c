/* Counts the figures of the whole centre ahead of the pages and metrics that show them. */
#include "common/base/stop.h"
#include "processor/scheduler/scheduler.h"
#include "processor/views/site/centre_figures.h"

#define TICK SECOND
/* A count that fails may have run for long first. */
#define REST_AFTER_FAILURE MINUTE

void *counting_run(void *context)
{
    g_autoptr(Store) store = store_for_role(context, "counting");
    Instant rests_until[FIGURE_COUNT] = {0};
    while (!stop_requested()) {
        for (CentreFigure figure = 0; figure < FIGURE_COUNT && !stop_requested(); figure++) {
            g_autoptr(GError) error = NULL;
            if (instant_monotonic() < rests_until[figure] || !store_is_up(store) ||
                centre_figure_renew(store, figure, &error))
                continue;
            LOG_WARNING("figure.not_counted", {"problem", as_text(error->message)});
            rests_until[figure] = instant_monotonic() + REST_AFTER_FAILURE;
        }
        stop_sleep(TICK);
    }
    return NULL;
}
