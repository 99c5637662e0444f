#include "plugin-agent/watch.h"

#include "common/base/text.h"
#include "plugin-agent/openmrs/clinical_rows.h"
#include "plugin-agent/state/clinical_progress.h"
#include "plugin-agent/state/outbox.h"

#define LATEST_COMMIT HOUR
/* The first read looks this far back, to know what is history and what commits late. */
#define FIRST_WINDOW 1000

typedef struct {
    State *state;
    Snapshot *snapshot;
    Workflow workflow;
    bool is_history;
    int64_t floor;
} Watch;

static bool raise_row(const Watch *watch, const ClinicalRow *row, GError **error)
{
    State *state = watch->state;
    state_begin(state);
    bool known = clinical_progress_has(state, watch->workflow, row->uuid);
    /* The old row may have been voided before it was ever read, and then this is the first word of
     * it. */
    bool is_old_news =
        row->same_as_id != 0 && (row->same_as_id <= watch->floor ||
                                 clinical_progress_has(state, watch->workflow, row->same_as_uuid));
    if (!state_commit(state, error))
        return false;
    if (known)
        return true;

    g_autoptr(ClinicalEvent) event =
        clinical_rows_describe(watch->snapshot, watch->workflow, row, error);
    if (event == NULL || !state_begin_urgent(state, error))
        return false;
    clinical_progress_add(state, watch->workflow, row->uuid, row->id,
                          watch->workflow == WORKFLOW_RECONCILIATION);
    if (!watch->is_history && !is_old_news)
        outbox_add_urgent(state, event);
    return state_commit(state, error);
}

static bool read_new_rows(Watch *watch, GError **error)
{
    State *state = watch->state;
    Instant now = instant_now();
    int64_t newest = 0;
    state_begin(state);
    Cursor cursor = clinical_progress_read_cursor(state, watch->workflow);
    if (!state_commit(state, error) ||
        !clinical_rows_newest(watch->snapshot, watch->workflow, &newest, error))
        return false;

    /* Ids that have gone back mean a restored database, whose rows are history too. */
    bool is_first = cursor.next_floor_at == NEVER || newest < cursor.floor;
    watch->is_history = is_first && watch->workflow != WORKFLOW_RECONCILIATION;
    if (is_first)
        cursor = (Cursor){MAX(newest - FIRST_WINDOW, 0), newest, now};
    watch->floor = cursor.floor;
    g_autoptr(GArray) rows =
        clinical_rows_above(watch->snapshot, watch->workflow, cursor.floor, error);
    if (rows == NULL)
        return false;
    for (guint i = 0; i < rows->len; i++)
        if (!raise_row(watch, &g_array_index(rows, ClinicalRow, i), error))
            return false;

    if (ABS(now - cursor.next_floor_at) > LATEST_COMMIT && cursor.floor != newest)
        cursor = (Cursor){MIN(cursor.next_floor, newest), newest, now};
    state_begin(state);
    clinical_progress_write_cursor(state, watch->workflow, cursor);
    return state_commit(state, error);
}

static bool close_some(const Watch *watch, const GPtrArray *uuids, GError **error)
{
    g_autoptr(GPtrArray) pending = clinical_rows_still_pending(watch->snapshot, uuids, error);
    if (pending == NULL || !state_begin_urgent(watch->state, error))
        return false;
    for (guint i = 0; i < uuids->len; i++) {
        if (g_ptr_array_find_with_equal_func(pending, uuids->pdata[i], g_str_equal, NULL))
            continue;
        g_autoptr(ClinicalEvent) event = clinical_event_new(CLINICAL_ORDER_CLOSED);
        event->id = g_strdup(uuids->pdata[i]);
        event->timestamp.at = instant_now();
        outbox_add_urgent(watch->state, event);
        clinical_progress_close(watch->state, event->id);
    }
    return state_commit(watch->state, error);
}

static bool close_orders(const Watch *watch, GError **error)
{
    g_autofree char *after = g_strdup("");
    for (;;) {
        state_begin(watch->state);
        g_autoptr(GPtrArray) uuids = clinical_progress_open_after(watch->state, after);
        if (!state_commit(watch->state, error))
            return false;
        if (uuids->len == 0)
            return true;
        if (!close_some(watch, uuids, error))
            return false;
        text_replace(&after, uuids->pdata[uuids->len - 1]);
    }
}

bool watch_clinical_tables(State *state, bool orders_too, GError **error)
{
    Workflows wanted = state->config->workflows;
    if (!orders_too)
        wanted &= ~(Workflows)WORKFLOW_RECONCILIATION;
    if ((wanted & WATCHING_WORKFLOWS) == 0)
        return true;

    g_autoptr(Snapshot) snapshot = snapshot_open(state->config, error);
    Watch watch = {.state = state, .snapshot = snapshot};
    if (snapshot == NULL)
        return false;
    /* One workflow's trouble, such as a table that this OpenMRS lacks, stops no other. */
    g_autoptr(GError) first = NULL;
    for (watch.workflow = WORKFLOW_PAGING; watch.workflow <= WORKFLOW_RECONCILIATION;
         watch.workflow *= 2) {
        g_autoptr(GError) failure = NULL;
        bool whole =
            (wanted & watch.workflow) == 0 ||
            (read_new_rows(&watch, &failure) &&
             (watch.workflow != WORKFLOW_RECONCILIATION || close_orders(&watch, &failure)));
        if (!whole && first == NULL)
            g_propagate_prefixed_error(&first, g_steal_pointer(&failure),
                                       "%s: ", workflow_name(watch.workflow));
    }
    return first == NULL || fail_with(error, &first);
}
