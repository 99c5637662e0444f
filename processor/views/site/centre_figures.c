#include "processor/views/site/centre_figures.h"

#include "processor/store/database/figures.h"
#include "processor/store/database/kept_figures.h"
#include "processor/views/programme/trial_report.h"

#include <string.h>

#define MOST_ROWS_FOR_A_PAGE 20000
/* A figure lasts so many times what it took to count, which bounds the load on the database. */
#define REST_FACTOR 20
/* It may have to wait while the others are counted. */
#define GRACE (2 * MINUTE)

static const Reader OPERATOR = {.sees_all = true};

static bool count_backlog(Store *store, Json *figure, GError **error)
{
    Backlog backlog;
    if (!figures_backlog(store, &backlog, error))
        return false;
    json_put(figure, "waiting", as_int(backlog.waiting));
    json_put(figure, "overdue", as_int(backlog.overdue));
    return true;
}

static bool count_activity(Store *store, Json *figure, GError **error)
{
    return figures_activity(store, NULL, NULL, USUAL_ACTIVITY_HOURS, json_put_rows(figure, "rows"),
                            error);
}

static bool count_attendance(Store *store, Json *figure, GError **error)
{
    const AttendanceQuery query = {.by.month = true, .reader = OPERATOR};
    return attendance_report(store, &query, json_put_rows(figure, "rows"), error);
}

static bool count_trials(Store *store, Json *figure, GError **error)
{
    return trial_report_each(store, NULL, OPERATOR, json_put_rows(figure, "rows"), error);
}

static const struct {
    const char *name;
    Duration lasts_at_least;
    bool (*count)(Store *store, Json *figure, GError **error);
} FIGURES[FIGURE_COUNT] = {
    [FIGURE_BACKLOG] = {"backlog", 5 * SECOND, count_backlog},
    [FIGURE_ACTIVITY] = {"activity", 15 * SECOND, count_activity},
    [FIGURE_ATTENDANCE] = {"attendance", MINUTE, count_attendance},
    [FIGURE_TRIALS] = {"trials", MINUTE, count_trials},
};

static Json *count(Store *store, CentreFigure figure, GError **error)
{
    g_autoptr(Json) counted = json_from_fields(NULL);
    return FIGURES[figure].count(store, counted, error) ? g_steal_pointer(&counted) : NULL;
}

/* Either clock may be the one that is ahead. */
static Duration age_of(const KeptFigure *kept)
{
    return ABS(instant_now() - kept->counted_at);
}

Json *centre_figure_get(Store *store, CentreFigure figure, GError **error)
{
    g_auto(KeptFigure) kept = {0};
    if (!kept_figures_read(store, FIGURES[figure].name, &kept, error))
        return NULL;
    bool is_usable = kept.content != NULL && age_of(&kept) <= kept.lasts + GRACE;
    Json *content = is_usable ? json_parse(kept.content, strlen(kept.content), error)
                              : count(store, figure, error);
    if (content != NULL)
        json_put(content, "countedAt", as_time(is_usable ? kept.counted_at : NEVER));
    return content;
}

/* In no transaction, since a change to a tenant would wait for it, and all else for that. */
static bool count_to_keep(Store *store, CentreFigure figure, KeptFigure *kept, GError **error)
{
    int64_t before = 0;
    int64_t after = 0;
    Instant began = instant_monotonic();
    kept->counted_at = instant_now();
    g_autoptr(Json) counted =
        kept_figures_rows_read(store, &before, error) ? count(store, figure, error) : NULL;
    if (counted == NULL || !kept_figures_rows_read(store, &after, error))
        return false;
    kept->lasts = MAX(FIGURES[figure].lasts_at_least, (instant_monotonic() - began) * REST_FACTOR);
    kept->content = after - before > MOST_ROWS_FOR_A_PAGE ? json_format(counted) : NULL;
    return true;
}

bool centre_figure_renew(Store *store, CentreFigure figure, GError **error)
{
    const char *name = FIGURES[figure].name;
    g_auto(KeptFigure) last = {0};
    g_auto(KeptFigure) next = {0};
    if (!STORE_TRANSACT(store, error, kept_figures_read, name, &last))
        return false;
    return age_of(&last) < last.lasts ||
           (count_to_keep(store, figure, &next, error) &&
            STORE_TRANSACT(store, error, kept_figures_save, name, &next));
}
