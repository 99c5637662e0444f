#include "processor/rules/tenant/pauses.h"

#include "common/base/text.h"

#define WEEKDAYS_LISTED_FOR (28 * DAY)

static void add_span(GPtrArray *spans, Instant from, Instant until, Instant now)
{
    if (from < until && until > now)
        g_ptr_array_add(
            spans, g_strdup_printf("%s..%s", day_format(from).text, day_format(until - DAY).text));
}

static bool set_spans(Tenant *tenant, const char *key, const GPtrArray *spans, GError **error)
{
    g_autofree char *text = text_join(spans, ",");
    return settings_set(tenant->settings, key, text, error);
}

/* Those that are not over, without one day. That may be NEVER. */
static GPtrArray *spans_left(const DaySpans *days, Instant without, Instant wall)
{
    GPtrArray *spans = g_ptr_array_new_with_free_func(g_free);
    for (int i = 0; i < days->count; i++) {
        add_span(spans, days->spans[i].from, MIN(days->spans[i].until, without), wall);
        add_span(spans, MAX(days->spans[i].from, without + DAY), days->spans[i].until, wall);
    }
    return spans;
}

GPtrArray *pauses_coming(const Tenant *tenant, Instant now)
{
    Instant today = calendar_wall_midnight(tenant->zone, now);
    GPtrArray *spans = spans_left(&tenant->pause_dates.dated, NEVER, today);
    for (Instant day = today; day < today + WEEKDAYS_LISTED_FOR; day += DAY)
        if (calendar_is_weekly_pause(&tenant->pause_dates, day))
            add_span(spans, day, day + DAY, today);
    return spans;
}

bool pauses_add(Tenant *tenant, const char *from, const char *to, Instant now, GError **error)
{
    g_autoptr(GPtrArray) spans =
        spans_left(&tenant->pause_dates.dated, NEVER, zone_to_wall(tenant->zone, now));
    g_autofree char *span = g_strconcat(from, "..", to, NULL);
    if (!g_ptr_array_find_with_equal_func(spans, span, g_str_equal, NULL))
        g_ptr_array_add(spans, g_steal_pointer(&span));
    return set_spans(tenant, "pause_dates", spans, error);
}

bool pauses_close_day(Tenant *tenant, Instant day, Instant now, GError **error)
{
    const PauseDates *pauses = &tenant->pause_dates;
    if (!weekdays_include(pauses->weekly, day))
        return pauses_add(tenant, day_format(day).text, day_format(day).text, now, error);
    if (calendar_is_weekly_pause(pauses, day))
        return true;
    g_autoptr(GPtrArray) opened = spans_left(&pauses->opened, day, zone_to_wall(tenant->zone, now));
    return set_spans(tenant, "open_dates", opened, error);
}

bool pauses_open_day(Tenant *tenant, Instant day, Instant now, GError **error)
{
    const PauseDates *pauses = &tenant->pause_dates;
    Instant wall = zone_to_wall(tenant->zone, now);
    g_autoptr(GPtrArray) dated = spans_left(&pauses->dated, day, wall);
    g_autoptr(GPtrArray) opened = spans_left(&pauses->opened, NEVER, wall);
    add_span(opened, day, day + DAY, wall);
    return set_spans(tenant, "pause_dates", dated, error) &&
           (!calendar_is_weekly_pause(pauses, day) ||
            set_spans(tenant, "open_dates", opened, error));
}

bool pauses_resume(Tenant *tenant, Instant now, GError **error)
{
    const DaySpans *dated = &tenant->pause_dates.dated;
    Instant wall = zone_to_wall(tenant->zone, now);
    g_autoptr(GPtrArray) spans = g_ptr_array_new_with_free_func(g_free);
    for (int i = 0; i < dated->count; i++)
        if (dated->spans[i].from > wall)
            add_span(spans, dated->spans[i].from, dated->spans[i].until, wall);
    return settings_set(tenant->settings, "paused", NULL, error) &&
           set_spans(tenant, "pause_dates", spans, error);
}
