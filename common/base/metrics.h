/* Figures for Prometheus. No label may hold a secret or a patient. */
#pragma once

#include "common/base/value.h"

/* A name that ends in _total is a counter's, and any other a gauge's. */
typedef struct {
    const char *name;
    const char *help;
} Metric;

/* For one thread at a time, apart from the process's own. */
typedef struct Metrics Metrics;

Metrics *metrics_new(void);
void metrics_free(Metrics *metrics);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Metrics, metrics_free)
Metrics *metrics_of_process(void);

/* `labels` may be NULL. The metric must outlive the set. */
void metrics_add(Metrics *metrics, const Metric *metric, const Field *labels, double amount);
void metrics_set(Metrics *metrics, const Metric *metric, const Field *labels, double value);

/* These add each figure to another set or to the process's own, and empty the set. */
void metrics_move(Metrics *metrics, Metrics *into);
void metrics_publish(Metrics *metrics);
void metrics_clear(Metrics *metrics);

#define METRICS_TYPE "text/plain; version=0.0.4; charset=utf-8"
/* The process's own figures, then these. */
char *metrics_format(Metrics *more);
