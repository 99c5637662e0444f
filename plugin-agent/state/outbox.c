#include "plugin-agent/state/outbox.h"

#include "common/protocol/status_group.h"

#define STALE_AFTER (30 * DAY)
#define URGENT_STALE_AFTER (90 * DAY)
#define UNDATED_STALE_AFTER (400 * DAY)

/* The centre may hold a later start than this event's, and must hear of the change until then. */
static Instant stale_at(State *state, const Event *event)
{
    Instant now = instant_now();
    Instant earlier =
        sqlite_query_int(state->sqlite,
                         "SELECT max(ifnull((SELECT max(stale_at) FROM outbox WHERE uuid = ?1), 0),"
                         " ifnull((SELECT start_at + ?2 FROM tracked WHERE uuid = ?1), 0))",
                         VALUES(as_text(event->appointment_uuid), as_int(STALE_AFTER)));
    Instant start = event->facts.start.at;
    if (start == NEVER && earlier == NEVER)
        return now + UNDATED_STALE_AFTER;
    Instant own = MAX(start, now) + STALE_AFTER;
    return MAX(earlier, own);
}

/* The centre may hold the start that is tracked, or one that an unsent event was to replace. */
static Instant needed_at(State *state, const Event *event)
{
    WrittenTime written = event->facts.start;
    Zone *zone = state->config->clinic_zone;
    Instant start = zone != NULL ? zone_resolve(zone, written) : written.at;
    Instant now = instant_now();
    Instant soonest = sqlite_query_int(
        state->sqlite,
        "SELECT min(at) FROM (SELECT ?2 AS at UNION ALL SELECT ?3"
        " UNION ALL SELECT start_at FROM tracked WHERE uuid = ?1"
        " UNION ALL SELECT needed_at FROM outbox WHERE uuid = ?1) WHERE at >= ?4",
        VALUES(as_text(event->appointment_uuid), as_int(start), as_int(NEEDED_LAST), as_int(now)));
    bool is_off = event_type_ends_appointment(event->type) ||
                  status_group_of(event->facts.status) == STATUS_CANCELLED;
    bool is_history = event->catch_up && written.at != NEVER && soonest == NEEDED_LAST;
    return is_off && !is_history ? NEEDED_AT_ONCE : soonest;
}

/*
 * One appointment's events stay in order, since arrival settles ties and times that are ahead.
 * Each takes a new id with its new rank, or a sweep that has passed that rank would remove it.
 */
static void bring_forward(State *state, const char *uuid, Instant needed)
{
    for (;;) {
        int64_t id = sqlite_query_int(state->sqlite,
                                      "SELECT id FROM outbox INDEXED BY outbox_by_appointment"
                                      " WHERE uuid = ? AND needed_at > ? ORDER BY id LIMIT 1",
                                      VALUES(as_text(uuid), as_int(needed)));
        if (id == 0)
            return;
        state->last_outbox_id++;
        sqlite_run(state->sqlite, "UPDATE outbox SET id = ?, needed_at = ? WHERE id = ?",
                   VALUES(as_int(state->last_outbox_id), as_int(needed), as_int(id)));
    }
}

static void add(State *state, const Event *event, bool collapses)
{
    Instant stale = stale_at(state, event);
    Instant needed = needed_at(state, event);
    const AgentConfig *config = state->config;
    bool pushed = event->sequence == 0;
    int64_t precedence =
        event_precedence(event->type, pushed ? event->timestamp.at : event->sequence);
    /* A module's event may leave out what an earlier one said, such as a refusal of consent. */
    FactSet facts = pushed ? event_stated_facts(event) : ALL_FACTS;
    if (collapses)
        sqlite_run(state->sqlite,
                   "DELETE FROM outbox WHERE uuid = ? AND pushed = ? AND precedence <= ?"
                   " AND facts & ~? = 0",
                   VALUES(as_text(event->appointment_uuid), as_bool(pushed), as_int(precedence),
                          as_int(facts)));
    bring_forward(state, event->appointment_uuid, needed);

    g_autoptr(GBytes) plain = event_format(event, config->tenant);
    g_autoptr(GBytes) body = agent_config_seal(config, event_type_name(event->type), plain);
    state->last_outbox_id++;
    sqlite_run(state->sqlite,
               "INSERT INTO outbox (id, uuid, pushed, precedence, facts, type, queued_at, stale_at,"
               " body, needed_at) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
               VALUES(as_int(state->last_outbox_id), as_text(event->appointment_uuid),
                      as_bool(pushed), as_int(precedence), as_int(facts), as_int(event->type),
                      as_int(instant_now()), as_int(stale), as_bytes(body), as_int(needed)));
}

void outbox_add(State *state, const Event *event)
{
    add(state, event, true);
}

void outbox_add_behind(State *state, const Event *event)
{
    add(state, event, false);
}

OutboxEntry *outbox_take_entry(SqliteRows *rows, bool urgent)
{
    OutboxEntry *entry = g_new0(OutboxEntry, 1);
    entry->id = sqlite_take_int(rows);
    int64_t type = sqlite_take_int(rows);
    entry->event_name =
        urgent ? clinical_type_name((ClinicalType)type) : event_type_name((EventType)type);
    entry->body = sqlite_take_bytes(rows);
    return entry;
}

static void read_entries(SqliteRows *rows, bool urgent, GQueue *entries)
{
    size_t bytes = 0;
    while (entries->length < OUTBOX_READ_ENTRIES && bytes < OUTBOX_READ_BYTES &&
           sqlite_next(rows)) {
        OutboxEntry *entry = outbox_take_entry(rows, urgent);
        bytes += g_bytes_get_size(entry->body);
        g_queue_push_tail(entries, entry);
    }
}

void outbox_read_after(State *state, int64_t id, GQueue *entries)
{
    g_autoptr(SqliteRows) rows = sqlite_query(
        state->sqlite,
        "SELECT id, type, body FROM outbox WHERE id > ? AND type BETWEEN ? AND ? ORDER BY id",
        VALUES(as_int(id), as_int(EVENT_CREATED), as_int(EVENT_VOIDED)));
    read_entries(rows, false, entries);
}

void outbox_entry_free(OutboxEntry *entry)
{
    g_bytes_unref(entry->body);
    g_free(entry);
}

int64_t outbox_count(State *state)
{
    return sqlite_query_int(state->sqlite, "SELECT count(*) FROM outbox", NULL) +
           outbox_count_urgent_after(state, 0);
}

Instant outbox_oldest(State *state)
{
    return sqlite_query_int(
        state->sqlite,
        "SELECT min(queued_at) FROM (SELECT queued_at FROM urgent UNION ALL"
        " SELECT queued_at FROM outbox WHERE id = (SELECT min(id) FROM outbox))",
        NULL);
}

bool outbox_has(State *state, const char *uuid)
{
    return sqlite_query_int(state->sqlite, "SELECT count(*) FROM outbox WHERE uuid = ?",
                            VALUES(as_text(uuid))) > 0;
}

void outbox_add_urgent(State *state, const ClinicalEvent *event)
{
    g_autoptr(GBytes) plain = clinical_event_format(event);
    g_autoptr(GBytes) body =
        agent_config_seal(state->config, clinical_type_name(event->type), plain);
    state->last_outbox_id++;
    sqlite_run(state->sqlite, "INSERT INTO urgent (id, type, queued_at, body) VALUES (?, ?, ?, ?)",
               VALUES(as_int(state->last_outbox_id), as_int(event->type), as_int(instant_now()),
                      as_bytes(body)));
}

void outbox_read_urgent_after(State *state, int64_t id, GQueue *entries)
{
    g_autoptr(SqliteRows) rows = sqlite_query(
        state->sqlite,
        "SELECT id, type, body FROM urgent WHERE id > ? AND type BETWEEN ? AND ? ORDER BY id",
        VALUES(as_int(id), as_int(CLINICAL_CRITICAL_RESULT), as_int(CLINICAL_ORDER_CLOSED)));
    read_entries(rows, true, entries);
}

int64_t outbox_count_urgent_after(State *state, int64_t id)
{
    return sqlite_query_int(state->sqlite, "SELECT count(*) FROM urgent WHERE id > ?",
                            VALUES(as_int(id)));
}

void outbox_remove_urgent_through(State *state, int64_t id)
{
    sqlite_run(state->sqlite, "DELETE FROM urgent WHERE id <= ?", VALUES(as_int(id)));
}

void outbox_drop_stale(State *state, Instant now)
{
    sqlite_run(state->sqlite, "DELETE FROM outbox WHERE stale_at < ?", VALUES(as_int(now)));
    sqlite_run(state->sqlite, "DELETE FROM urgent WHERE queued_at < ?",
               VALUES(as_int(now - URGENT_STALE_AFTER)));
}
