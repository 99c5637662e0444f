/*
 * How far each of OpenMRS's clinical tables has been read, and which of its rows have been raised.
 * Call these within a turn at the state.
 */
#pragma once

#include "plugin-agent/state/state.h"

/*
 * Rows above `floor` are read each time. It trails an hour or two behind the newest row, since a
 * transaction that took its id early may commit late.
 */
typedef struct {
    int64_t floor;
    int64_t next_floor;
    Instant next_floor_at; /* NEVER before the first read */
} Cursor;

Cursor clinical_progress_read_cursor(State *state, Workflow workflow);
/* Also forgets the rows that are beneath it and not open. Writes only if something differs. */
void clinical_progress_write_cursor(State *state, Workflow workflow, Cursor cursor);
/* So that a workflow which is turned on again starts from the present. */
void clinical_progress_drop_cursors_but(State *state, Workflows wanted);

bool clinical_progress_has(State *state, Workflow workflow, const char *uuid);
/* An open row is an order that is watched until it closes. */
void clinical_progress_add(State *state, Workflow workflow, const char *uuid, int64_t row_id,
                           bool open);
/* The next few hundred after this uuid, in order. */
GPtrArray *clinical_progress_open_after(State *state, const char *uuid);
void clinical_progress_close(State *state, const char *uuid);
