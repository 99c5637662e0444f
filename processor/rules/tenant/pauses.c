#include "processor/rules/tenant/pauses.h"

#include "common/base/text.h"

static void add_span(GPtrArray *spans, Instant from, Instant until, Instant now)
{
    if (from < until && until > now)
        g_ptr_array_add(
            spans, g_strdup_printf("%s..%s", day_format(from).text, day_format(until - DAY).text));
}

static bool set_spans(Tenant *tenant, const GPtrArray *spans, GError **error)
{
    g_autofree char *text = text_join(spans, ",");
    return settings_set(tenant->settings, "pause_dates", text, error);
}

GPtrArray *pauses_coming(const Tenant *tenant, Instant now)
{
    const PauseDates *pauses = &tenant->pause_dates;
    GPtrArray *spans = g_ptr_array_new_with_free_func(g_free);
    for (int i = 0; i < pauses->count; i++)
        add_span(spans, pauses->spans[i].from, pauses->spans[i].until,
                 zone_to_wall(tenant->zone, now));
    return spans;
}

bool pauses_add(Tenant *tenant, const char *from, const char *to, Instant now, GError **error)
{
    g_autoptr(GPtrArray) spans = pauses_coming(tenant, now);
    g_autofree char *span = g_strconcat(from, "..", to, NULL);
    if (!g_ptr_array_find_with_equal_func(spans, span, g_str_equal, NULL))
        g_ptr_array_add(spans, g_steal_pointer(&span));
    return set_spans(tenant, spans, error);
}

bool pauses_open_day(Tenant *tenant, Instant day, Instant now, GError **error)
{
    const PauseDates *pauses = &tenant->pause_dates;
    Instant wall = zone_to_wall(tenant->zone, now);
    g_autoptr(GPtrArray) spans = g_ptr_array_new_with_free_func(g_free);
    for (int i = 0; i < pauses->count; i++) {
        add_span(spans, pauses->spans[i].from, MIN(pauses->spans[i].until, day), wall);
        add_span(spans, MAX(pauses->spans[i].from, day + DAY), pauses->spans[i].until, wall);
    }
    return set_spans(tenant, spans, error);
}

bool pauses_resume(Tenant *tenant, Instant now, GError **error)
{
    const PauseDates *pauses = &tenant->pause_dates;
    Instant wall = zone_to_wall(tenant->zone, now);
    g_autoptr(GPtrArray) spans = g_ptr_array_new_with_free_func(g_free);
    for (int i = 0; i < pauses->count; i++)
        if (pauses->spans[i].from > wall)
            add_span(spans, pauses->spans[i].from, pauses->spans[i].until, wall);
    return settings_set(tenant->settings, "paused", NULL, error) && set_spans(tenant, spans, error);
}
