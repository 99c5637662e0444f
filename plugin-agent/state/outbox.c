#include "plugin-agent/state/outbox.h"

#define READ_ENTRIES 500
#define READ_BYTES ((size_t)512 * 1024)

void outbox_add(State *state, const Event *event)
{
    const AgentConfig *config = state->config;
    bool pushed = event->sequence == 0;
    int64_t precedence =
        event_precedence(event->type, pushed ? event->timestamp.at : event->sequence);
    /* A module's event may leave out what an earlier one said, such as a refusal of consent. */
    FactSet facts = pushed ? event_stated_facts(event) : ALL_FACTS;
    lite_run(state->lite,
             "DELETE FROM outbox WHERE uuid = ? AND pushed = ? AND precedence <= ?"
             " AND facts & ~? = 0",
             VALUES(as_text(event->appointment_uuid), as_bool(pushed), as_int(precedence),
                    as_int(facts)));

    g_autoptr(GBytes) plain = event_format(event, config->tenant);
    g_autoptr(GBytes) body = agent_config_seal(config, event_type_name(event->type), plain);
    state->last_outbox_id++;
    lite_run(state->lite,
             "INSERT INTO outbox (id, uuid, pushed, precedence, facts, type, queued_at, body)"
             " VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
             VALUES(as_int(state->last_outbox_id), as_text(event->appointment_uuid),
                    as_bool(pushed), as_int(precedence), as_int(facts), as_int(event->type),
                    as_int(instant_now()), as_bytes(body)));
}

void outbox_read_after(State *state, int64_t id, GQueue *entries)
{
    g_autoptr(LiteRows) rows = lite_query(
        state->lite,
        "SELECT id, type, body FROM outbox WHERE id > ? AND type BETWEEN ? AND ? ORDER BY id",
        VALUES(as_int(id), as_int(EVENT_CREATED), as_int(EVENT_VOIDED)));
    size_t bytes = 0;
    while (entries->length < READ_ENTRIES && bytes < READ_BYTES && lite_next(rows)) {
        OutboxEntry *entry = g_new(OutboxEntry, 1);
        entry->id = lite_take_int(rows);
        entry->type = (EventType)lite_take_int(rows);
        entry->body = lite_take_bytes(rows);
        bytes += g_bytes_get_size(entry->body);
        g_queue_push_tail(entries, entry);
    }
}

void outbox_entry_free(OutboxEntry *entry)
{
    g_bytes_unref(entry->body);
    g_free(entry);
}

int64_t outbox_remove_through(State *state, int64_t id)
{
    lite_run(state->lite, "DELETE FROM outbox WHERE id <= ?", VALUES(as_int(id)));
    return lite_query_int(state->lite, "SELECT changes()", NULL);
}

int64_t outbox_count_after(State *state, int64_t id)
{
    return lite_query_int(state->lite, "SELECT count(*) FROM outbox WHERE id > ?",
                          VALUES(as_int(id)));
}

Instant outbox_oldest(State *state)
{
    return lite_query_int(state->lite, "SELECT queued_at FROM outbox ORDER BY id LIMIT 1", NULL);
}
