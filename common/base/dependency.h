/*
 * Something a daemon needs and may lose: whether it is up, why not, and when to try it again.
 * Changes are logged once, and readiness is the sum of all dependencies. Any thread may call.
 */
#pragma once

#include "common/base/instant.h"

typedef struct Dependency Dependency;

/* It starts as down, and due. Waits double from 200 ms to `longest_wait`, with jitter. */
Dependency *dependency_new(const char *name, const char *user, Duration longest_wait);
void dependency_free(Dependency *dependency);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Dependency, dependency_free)

void dependency_up(Dependency *dependency);
void dependency_down(Dependency *dependency, const char *problem);
/* How long until the next try; 0 if it is due. */
Duration dependency_wait(Dependency *dependency);
/* A copy of the reason that it is down, or NULL. */
char *dependency_problem(Dependency *dependency);
/* The names of all that are down in this process, each once. */
GPtrArray *dependencies_down(void);
/* A copy of the newest problem that any has had, and when it began; NULL and NEVER if none. */
char *dependencies_last_problem(Instant *began);

/* The wait after so many failures in a row; `chance` is from 0 to 1. */
Duration backoff_wait(Duration first, Duration longest, int failures, double chance);
