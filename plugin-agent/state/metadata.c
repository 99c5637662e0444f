#include "plugin-agent/state/metadata.h"

#define CHANGING                                                                        \
    "sequence, has_synced, held_back, released, last_error, last_error_at, scope,"      \
    " entry_delay, visits_problem, return_scope, return_dates_use, return_dates_found," \
    " times_in_doubt, distribution"
#define NEW_VALUES "?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14"

Metadata metadata_read(State *state)
{
    Metadata metadata = {0};
    g_autoptr(SqliteRows) rows =
        sqlite_query(state->sqlite,
                     "SELECT agent_id, sequence, has_synced, held_back, released,"
                     " ifnull(last_error, ''), last_error_at, scope, entry_delay,"
                     " visits_problem, predates_return_dates, return_scope, return_dates_use,"
                     " return_dates_found, times_in_doubt, distribution FROM agent",
                     NULL);
    if (!sqlite_next(rows))
        return metadata;
    metadata.agent_id = id_from_text(sqlite_take_text(rows));
    metadata.sequence = sqlite_take_int(rows);
    metadata.has_synced = sqlite_take_int(rows) != 0;
    metadata.held_back = sqlite_take_int(rows);
    metadata.released = sqlite_take_int(rows) != 0;
    g_strlcpy(metadata.last_error, sqlite_take_text(rows), sizeof metadata.last_error);
    metadata.last_error_at = sqlite_take_int(rows);
    metadata.scope = sqlite_take_int(rows);
    metadata.entry_delay = sqlite_take_int(rows);
    g_strlcpy(metadata.visits_problem, sqlite_take_text(rows), sizeof metadata.visits_problem);
    metadata.predates_return_dates = sqlite_take_int(rows) != 0;
    metadata.return_scope = sqlite_take_int(rows);
    metadata.return_dates_use = (ReturnDateUse)sqlite_take_int(rows);
    metadata.return_dates_found = sqlite_take_int(rows);
    metadata.times_in_doubt = sqlite_take_int(rows);
    g_strlcpy(metadata.distribution, sqlite_take_text(rows), sizeof metadata.distribution);
    return metadata;
}

void metadata_write(State *state, const Metadata *metadata)
{
    sqlite_run(state->sqlite,
               "UPDATE agent SET (" CHANGING ") = (" NEW_VALUES ")"
               " WHERE (" CHANGING ") IS NOT (" NEW_VALUES ")",
               VALUES(as_int(metadata->sequence), as_bool(metadata->has_synced),
                      as_int(metadata->held_back), as_bool(metadata->released),
                      as_text(metadata->last_error), as_int(metadata->last_error_at),
                      as_int(metadata->scope), as_int(metadata->entry_delay),
                      as_text(metadata->visits_problem), as_int(metadata->return_scope),
                      as_int(metadata->return_dates_use), as_int(metadata->return_dates_found),
                      as_int(metadata->times_in_doubt), as_text(metadata->distribution)));
}
