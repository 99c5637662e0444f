/* Figures that a scheduler has counted ahead of the pages that show them. */
#pragma once

#include "processor/store/store.h"

typedef struct {
    Instant counted_at; /* NEVER if it has not been */
    Duration lasts;
    char *content; /* JSON; or NULL */
} KeptFigure;

void kept_figure_clear(KeptFigure *kept);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(KeptFigure, kept_figure_clear)

MUST_USE bool kept_figures_read(Store *store, const char *name, KeptFigure *kept, GError **error);
MUST_USE bool kept_figures_save(Store *store, const char *name, const KeptFigure *kept,
                                GError **error);
/* How many this connection has read so far, which tells what a count takes on any machine. */
MUST_USE bool kept_figures_rows_read(Store *store, int64_t *rows, GError **error);
