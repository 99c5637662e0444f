#include "processor/views/sending/report.h"

#include "common/base/text.h"
#include "processor/rules/appointment/reminder_status.h"
#include "processor/store/appointment/appointments.h"
#include "processor/store/tenant/catalogue.h"

typedef struct {
    const char *provider; /* NULL for any */
    GTree *rows;
} Counting;

static int by_outcome(const ReportRow *a, const ReportRow *b)
{
    int order = g_strcmp0(a->tenant_id, b->tenant_id);
    order = order != 0 ? order : g_strcmp0(a->provider, b->provider);
    order = order != 0 ? order : g_strcmp0(a->state, b->state);
    return order != 0 ? order : g_strcmp0(a->reason, b->reason);
}

static int by_outcome_and_currency(const void *a, const void *b, void *unused G_GNUC_UNUSED)
{
    const ReportRow *first = a;
    const ReportRow *second = b;
    int order = by_outcome(first, second);
    return order != 0 ? order : g_strcmp0(first->currency, second->currency);
}

static void count(const ReportRow *part, void *rows)
{
    ReportRow *row = g_tree_lookup(rows, part);
    if (row == NULL) {
        row = g_new(ReportRow, 1);
        *row = (ReportRow){.tenant_id = g_intern_string(part->tenant_id),
                           .provider = g_intern_string(part->provider),
                           .state = g_intern_string(part->state),
                           .reason = g_intern_string(part->reason),
                           .currency = g_intern_string(part->currency)};
        g_tree_insert(rows, row, row);
    }
    report_row_add(row, part);
}

/* In a message's words, so that an appointment is on the line of the message that decides it. */
static ReportRow row_of(const Appointment *appointment, Instant now)
{
    ReminderStatus status = reminder_status_of(appointment, now);
    ReportRow row = {.tenant_id = appointment->tenant->id,
                     .state = "no_message",
                     .reason = reason_name(status.reason),
                     .appointments = 1};
    if (status.by == NULL)
        return row;
    row.provider = status.by->provider;
    row.state = status.by->reason == REASON_COMBINED ? status.word : state_name(status.by->state);
    row.reason = reason_name(status.by->reason);
    return row;
}

static bool count_appointment(const Appointment *appointment, void *context,
                              GError **error G_GNUC_UNUSED)
{
    const Counting *counting = context;
    ReportRow row = row_of(appointment, instant_now());
    if (counting->provider == NULL || text_equal(counting->provider, row.provider))
        count(&row, counting->rows);
    return true;
}

static bool count_appointments(Store *store, ReportFilter filter, GTree *rows, GError **error)
{
    g_autoptr(GPtrArray) all = catalogue_all_ids(store);
    const GPtrArray *tenant_ids = filter.tenant_ids != NULL ? filter.tenant_ids : all;
    for (guint i = 0; i < tenant_ids->len; i++) {
        g_autoptr(GPtrArray) ids = figures_arrived(store, tenant_ids->pdata[i], filter, error);
        if (ids == NULL || !appointments_read_each(store, ids, count_appointment,
                                                   &(Counting){filter.provider, rows}, error))
            return false;
    }
    return true;
}

bool report_list(Store *store, ReportFilter filter, ReportVisitor *visit, void *context,
                 GError **error)
{
    g_autoptr(GTree) rows = g_tree_new_full(by_outcome_and_currency, NULL, g_free, NULL);
    if (!figures_report(store, filter, count, rows, error) ||
        !count_appointments(store, filter, rows, error))
        return false;
    for (GTreeNode *node = g_tree_node_first(rows); node != NULL; node = g_tree_node_next(node)) {
        const ReportRow *row = g_tree_node_value(node);
        GTreeNode *next = g_tree_node_next(node);
        /* What has no cost joins the row that has, so that one outcome is one line. */
        if (row->currency == NULL && next != NULL && by_outcome(row, g_tree_node_value(next)) == 0)
            report_row_add(g_tree_node_value(next), row);
        else
            visit(row, context);
    }
    return true;
}
