#include "plugin-agent/state/metadata.h"

Memo memo_read(State *state)
{
    Memo memo = {0};
    g_autoptr(LiteRows) rows =
        lite_query(state->lite,
                   "SELECT agent_id, sequence, has_synced, held_back, released,"
                   " ifnull(last_error, ''), last_error_at FROM agent",
                   NULL);
    if (!lite_next(rows))
        return memo;
    memo.agent_id = id_from_text(lite_take_text(rows));
    memo.sequence = lite_take_int(rows);
    memo.has_synced = lite_take_int(rows) != 0;
    memo.held_back = lite_take_int(rows);
    memo.released = lite_take_int(rows) != 0;
    g_strlcpy(memo.last_error, lite_take_text(rows), sizeof memo.last_error);
    memo.last_error_at = lite_take_int(rows);
    return memo;
}

void memo_write(State *state, const Memo *memo)
{
    lite_run(state->lite,
             "UPDATE agent SET (sequence, has_synced, held_back, released, last_error,"
             " last_error_at) = (?1, ?2, ?3, ?4, ?5, ?6)"
             " WHERE (sequence, has_synced, held_back, released, last_error, last_error_at)"
             " IS NOT (?1, ?2, ?3, ?4, ?5, ?6)",
             VALUES(as_int(memo->sequence), as_bool(memo->has_synced), as_int(memo->held_back),
                    as_bool(memo->released), as_text(memo->last_error),
                    as_int(memo->last_error_at)));
}
