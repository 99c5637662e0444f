#include "processor/store/database/read_back.h"

bool read_back_settings(Sql *sql, const char *query, const char *name, const Settings *settings,
                        GError **error)
{
    g_autoptr(SqlRows) row = sql_query(sql, query, VALUES(as_text(name)), error);
    if (row == NULL)
        return false;
    g_autoptr(GBytes) stored = sql_next(row) ? sql_take_bytes(row) : g_bytes_new(NULL, 0);
    return settings_check_stored(settings, stored, error);
}
