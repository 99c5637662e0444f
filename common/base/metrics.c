#include "common/base/metrics.h"

#include <string.h>

typedef struct {
    const Metric *metric;
    double value;
} Series;

struct Metrics {
    GMutex lock;
    GTree *series; /* by name and labels, which keeps each metric's series together */
};

static int by_name(const void *a, const void *b, void *unused G_GNUC_UNUSED)
{
    return strcmp(a, b);
}

Metrics *metrics_new(void)
{
    Metrics *metrics = g_new(Metrics, 1);
    g_mutex_init(&metrics->lock);
    metrics->series = g_tree_new_full(by_name, NULL, g_free, g_free);
    return metrics;
}

void metrics_free(Metrics *metrics)
{
    if (metrics == NULL)
        return;
    g_mutex_clear(&metrics->lock);
    g_tree_unref(metrics->series);
    g_free(metrics);
}

static void *make_own(void *unused G_GNUC_UNUSED)
{
    static const Metric BUILD = {"clinicwire_build_info", "The release that is running."};
    Metrics *metrics = metrics_new();
    metrics_set(metrics, &BUILD, FIELDS({"version", as_text(CLINICWIRE_VERSION)}), 1);
    return metrics;
}

Metrics *metrics_of_process(void)
{
    static GOnce once = G_ONCE_INIT;
    return g_once(&once, make_own, NULL);
}

static char *series_name(const Metric *metric, const Field *labels)
{
    GString *name = g_string_new(metric->name);
    for (const Field *label = labels; label != NULL && label->name != NULL; label++) {
        g_autofree char *value = value_display(label->value);
        g_string_append_c(name, label == labels ? '{' : ',');
        g_string_append_printf(name, "%s=\"%s\"", label->name, g_strdelimit(value, "\"\\", '_'));
    }
    g_string_append(name, labels != NULL ? "} " : " ");
    return g_string_free(name, FALSE);
}

static void update(Metrics *metrics, const char *name, Series change, bool adds)
{
    g_autoptr(GMutexLocker) held = g_mutex_locker_new(&metrics->lock);
    Series *series = g_tree_lookup(metrics->series, name);
    if (series == NULL)
        g_tree_insert(metrics->series, g_strdup(name), g_memdup2(&change, sizeof change));
    else
        series->value = change.value + (adds ? series->value : 0);
}

void metrics_add(Metrics *metrics, const Metric *metric, const Field *labels, double amount)
{
    g_autofree char *name = series_name(metric, labels);
    update(metrics, name, (Series){metric, amount}, true);
}

void metrics_set(Metrics *metrics, const Metric *metric, const Field *labels, double value)
{
    g_autofree char *name = series_name(metric, labels);
    update(metrics, name, (Series){metric, value}, false);
}

void metrics_clear(Metrics *metrics)
{
    g_tree_remove_all(metrics->series);
}

void metrics_move(Metrics *metrics, Metrics *into)
{
    for (GTreeNode *node = g_tree_node_first(metrics->series); node != NULL;
         node = g_tree_node_next(node))
        update(into, g_tree_node_key(node), *(Series *)g_tree_node_value(node), true);
    metrics_clear(metrics);
}

void metrics_publish(Metrics *metrics)
{
    metrics_move(metrics, metrics_of_process());
}

static void append_all(GString *out, Metrics *metrics)
{
    g_autoptr(GMutexLocker) held = g_mutex_locker_new(&metrics->lock);
    const Metric *described = NULL;
    for (GTreeNode *node = g_tree_node_first(metrics->series); node != NULL;
         node = g_tree_node_next(node)) {
        const Series *series = g_tree_node_value(node);
        const Metric *metric = series->metric;
        if (metric != described)
            g_string_append_printf(out, "# HELP %s %s\n# TYPE %s %s\n", metric->name, metric->help,
                                   metric->name,
                                   g_str_has_suffix(metric->name, "_total") ? "counter" : "gauge");
        described = metric;
        g_string_append_printf(out, "%s%.15g\n", (char *)g_tree_node_key(node), series->value);
    }
}

char *metrics_format(Metrics *more)
{
    GString *out = g_string_new(NULL);
    append_all(out, metrics_of_process());
    append_all(out, more);
    return g_string_free(out, FALSE);
}
