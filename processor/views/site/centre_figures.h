/*
 * The figures that add up rows of the whole centre. A scheduler counts each from time to time, and
 * keeps those that took many rows. The others, and any that it has left too long, are counted when
 * they are asked for.
 */
#pragma once

#include "common/base/json.h"
#include "processor/store/store.h"

#define USUAL_ACTIVITY_HOURS 48

typedef enum {
    FIGURE_BACKLOG,    /* `waiting` and `overdue` */
    FIGURE_ACTIVITY,   /* `rows`, of the usual hours */
    FIGURE_ATTENDANCE, /* `rows`, by month, as an operator sees them */
    FIGURE_TRIALS,     /* `rows`, likewise */
    FIGURE_COUNT,
} CentreFigure;

/* An object, which also has `countedAt`. That is null unless it was kept. */
Json *centre_figure_get(Store *store, CentreFigure figure, GError **error);
/* Counts it again if that is due. It makes its own transactions. */
MUST_USE bool centre_figure_renew(Store *store, CentreFigure figure, GError **error);
