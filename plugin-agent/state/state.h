/*
 * The state folder: one SQLite file with one writer. Threads share it by taking turns, each
 * between state_begin() and state_commit(). A file that is damaged or gone is started afresh,
 * since OpenMRS has the truth and the centre will ask for a resync.
 */
#pragma once

#include "plugin-agent/config.h"
#include "plugin-agent/openmrs/return_leads.h"
#include "plugin-agent/state/sqlite.h"

typedef enum {
    STATE_FOR_AGENT,  /* refused if another agent has it */
    STATE_FOR_A_TURN, /* ERROR_CONFLICT if anyone else is writing */
    STATE_READ_ONLY,  /* ERROR_CONFLICT if it has an older format, which only a writer upgrades */
} StateAccess;

/* The last read that took in the past days too. All zeroes has the next read do so. */
typedef struct {
    Instant visits_read_at; /* when it began, if all its findings reached the outbox; or NEVER */
    Instant next_at;        /* monotonic */
    Duration took;
    Instant next_far_at; /* monotonic; when it is to take in older days and all return dates too */
} LookBack;

typedef struct {
    const AgentConfig *config;
    StateAccess access;
    Sqlite *sqlite;
    /* Kept here so that ids never go back, even in a file that was started afresh. */
    int64_t last_outbox_id;
    /* As the last whole read of OpenMRS began. A row up to these that turns up is no new booking.
     */
    int64_t newest_rows[MODULE_COUNT];
    ReturnLeads *leads; /* for one read at a time */
    /* These two are used within a turn. They are not on disk, so an idle agent writes nothing. */
    LookBack look_back;
    bool awaits_rest_of_resync;
    /* The same for every process that locks this folder until the machine restarts; or empty. */
    Id place_id;
    bool has_warned_of_exclusions; /* in this process */
    GMutex turn;
    int folder_lock;
    int agent_lock;
} State;

State *state_open(const AgentConfig *config, StateAccess access, GError **error);
/* Reads the whole file, as the agent does when it starts. ERROR_INVALID if it is damaged. */
MUST_USE bool state_check_sound(State *state, GError **error);
void state_free(State *state);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(State, state_free)

/* A transaction that changes nothing writes nothing. */
void state_begin(State *state);
/* On return the changes are on disk, or none of them is. */
MUST_USE bool state_commit(State *state, GError **error);
/* Begins a turn only if there is room: under the disk limit, and above the free-space floor. */
MUST_USE bool state_begin_adding(State *state, GError **error);
/* The same with some room beyond the limit, so that a backlog of appointments stops no page. */
MUST_USE bool state_begin_urgent(State *state, GError **error);

/* Within a turn. */
int64_t state_size(State *state);

/* Outside a turn: starts afresh if the file has been deleted or replaced. True if it did. */
bool state_recover_if_moved(State *state);
