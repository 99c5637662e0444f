#include "processor/store/database/kept_figures.h"

void kept_figure_clear(KeptFigure *kept)
{
    g_free(kept->content);
    *kept = (KeptFigure){0};
}

bool kept_figures_read(Store *store, const char *name, KeptFigure *kept, GError **error)
{
    kept_figure_clear(kept);
    g_autoptr(SqlRows) row =
        sql_query(store->sql, "SELECT counted_at, lasts, content FROM kept_figure WHERE name = ?",
                  VALUES(as_text(name)), error);
    if (row == NULL || !sql_next(row))
        return row != NULL;
    kept->counted_at = sql_take_int(row);
    kept->lasts = sql_take_int(row);
    kept->content = g_strdup(sql_take_text(row));
    return true;
}

bool kept_figures_save(Store *store, const char *name, const KeptFigure *kept, GError **error)
{
    g_autoptr(SqlBatch) row =
        sql_upsert_new(store->sql, "kept_figure", "name", "counted_at, lasts, content");
    sql_batch_add(row, VALUES(as_text(name), as_time(kept->counted_at), as_int(kept->lasts),
                              as_text(kept->content)));
    return sql_batch_finish(row, error);
}

bool kept_figures_rows_read(Store *store, int64_t *rows, GError **error)
{
    g_autoptr(SqlRows) counters =
        sql_query(store->sql, "SHOW SESSION STATUS LIKE 'Handler\\_read\\_%'", NULL, error);
    *rows = 0;
    while (counters != NULL && sql_next(counters)) {
        sql_take_text(counters);
        *rows += sql_take_int(counters);
    }
    return counters != NULL;
}
