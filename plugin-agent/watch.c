#include "plugin-agent/watch.h"

#include "common/base/text.h"
#include "plugin-agent/openmrs/clinical_rows.h"
#include "plugin-agent/state/clinical_progress.h"
#include "plugin-agent/state/outbox.h"

#define LATEST_COMMIT HOUR
/* The first read looks this far back, to know what is history and what commits late. */
#define FIRST_WINDOW 1000
#define MOST_COPIES 20 /* of one result, between two reads */

typedef struct {
    State *state;
    Snapshot *snapshot;
    Workflow workflow;
    bool is_history;
    int64_t floor;
} Watch;

static bool was_raised(const Watch *watch, const ClinicalRow *row, bool *raised, GError **error)
{
    state_begin(watch->state);
    *raised = clinical_progress_has(watch->state, watch->workflow, row->uuid);
    return state_commit(watch->state, error);
}

/* If every earlier copy was voided before it could be read, this is the first word of the result.
 */
static bool repeats_known_result(const Watch *watch, int64_t id, bool *repeats, GError **error)
{
    for (int copies = 0; copies < MOST_COPIES && !*repeats; copies++) {
        g_auto(ClinicalRow) before = {0};
        if (!clinical_rows_same_result_before(watch->snapshot, id, &before, error))
            return false;
        if (before.id == 0)
            return true;
        if (!was_raised(watch, &before, repeats, error))
            return false;
        *repeats = *repeats || before.id <= watch->floor;
        id = before.id;
    }
    return true;
}

static bool raise_row(const Watch *watch, const ClinicalRow *row, GError **error)
{
    State *state = watch->state;
    bool known = false;
    if (!was_raised(watch, row, &known, error))
        return false;
    if (known)
        return true;
    bool is_old_news = false;
    if (watch->workflow == WORKFLOW_PAGING &&
        !repeats_known_result(watch, row->id, &is_old_news, error))
        return false;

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
