#include "processor/views/attendance/attendance_report.h"

#include "common/base/text.h"
#include "processor/rules/attendance/turnout.h"
#include "processor/rules/sending/price.h"
#include "processor/store/programme/programmes.h"
#include "processor/store/tenant/catalogue.h"

#define OTHER_PROGRAMME "(other)"

typedef struct {
    const char *currency;
    int64_t all;
    int64_t follow_ups;
} Cost;

/* Its names are interned, and NULL where the report is not broken down by them. */
typedef struct {
    const char *group;
    const char *tenant_id;
    const char *programme;
    int month;
    bool is_guarded;
    Turnout turnout;
    GArray *costs;
} Line;

typedef struct {
    const Store *store;
    const AttendanceQuery *query;
    GTree *lines;
} Report;

bool breakdown_parse(const char *text, Breakdown *by, GError **error)
{
    g_autofree char *valid = g_utf8_make_valid(text != NULL ? text : "tenant", -1);
    g_autoptr(GPtrArray) words = text_split_list(valid);
    for (guint i = 0; i < words->len; i++)
        if (!text_list_has("tenant,group,programme,month", words->pdata[i]))
            return fail(error, ERROR_INVALID,
                        "by: takes any of tenant, group, programme and month");
    *by = (Breakdown){text_list_has(valid, "tenant"), text_list_has(valid, "group"),
                      text_list_has(valid, "programme"), text_list_has(valid, "month")};
    return true;
}

bool month_parse(const char *text, int *month, GError **error)
{
    if (text == NULL)
        return true;
    g_autofree char *first_day = g_strconcat(text, "-01", NULL);
    Instant wall = NEVER;
    if (!calendar_parse_date(first_day, &wall, NULL))
        return fail(error, ERROR_INVALID, "write a month like 2027-03");
    *month = calendar_month(zone_find("UTC", NULL), wall);
    return true;
}

bool reader_sees(Reader reader, const Programme *programme)
{
    return reader.sees_all ||
           (programme != NULL &&
            (!programme->is_private || text_list_has(reader.programmes, programme->name)));
}

static int in_order(const void *a, const void *b, void *unused G_GNUC_UNUSED)
{
    const Line *first = a;
    const Line *second = b;
    int order = g_strcmp0(first->group, second->group);
    order = order != 0 ? order : g_strcmp0(first->tenant_id, second->tenant_id);
    order = order != 0 ? order : g_strcmp0(first->programme, second->programme);
    return order != 0 ? order : first->month - second->month;
}

static void line_free(void *line)
{
    g_array_unref(((Line *)line)->costs);
    g_free(line);
}

static Cost *cost_in(GArray *costs, const char *currency)
{
    guint i = 0;
    while (i < costs->len && !text_equal(g_array_index(costs, Cost, i).currency, currency))
        i++;
    if (i == costs->len)
        g_array_append_vals(costs, &(Cost){.currency = g_intern_string(currency)}, 1);
    return &g_array_index(costs, Cost, i);
}

static void add_to_line(GTree *lines, const Line *key, const AttendanceCount *count)
{
    Line *line = g_tree_lookup(lines, key);
    if (line == NULL) {
        line = g_memdup2(key, sizeof *key);
        line->costs = g_array_new(FALSE, FALSE, sizeof(Cost));
        g_tree_insert(lines, line, line);
    }
    turnout_add(&line->turnout, count->attendance, count->returned_after, count->visits);
    line->turnout.in_trial |= count->arm_key != 0;
    if (count->currency == NULL)
        return;
    Cost *cost = cost_in(line->costs, count->currency);
    cost->all += count->cost;
    cost->follow_ups += count->follow_up_cost;
}

static void take_count(const AttendanceCount *count, void *context)
{
    const Report *report = context;
    const AttendanceQuery *query = report->query;
    const char *known =
        programmes_name_of_key(report->store, count->tenant_id, count->programme_key);
    const char *unnamed = count->programme_key == 0 ? NO_PROGRAMME : OTHER_PROGRAMME;
    const char *programme = known != NULL ? known : unnamed;
    if (query->programme != NULL && !text_alike(query->programme, programme))
        return;
    /* A guarded programme is never summed, or a total less the rest would give a cell away. */
    bool is_guarded =
        count->programme_key != 0 &&
        !reader_sees(query->reader,
                     known != NULL ? programmes_find(report->store, known, NULL) : NULL);
    Line key = {
        .tenant_id = query->by.tenant || is_guarded ? g_intern_string(count->tenant_id) : NULL,
        .programme = query->by.programme || is_guarded ? g_intern_string(programme) : NULL,
        .month = query->by.month || is_guarded ? count->month : 0,
        .is_guarded = is_guarded,
    };
    const Tenant *tenant = catalogue_any_tenant(report->store, count->tenant_id, NULL);
    g_autoptr(GPtrArray) groups =
        text_split_list(query->by.group && tenant != NULL ? tenant->groups : NULL);
    if (groups->len == 0)
        add_to_line(report->lines, &key, count);
    for (guint i = 0; i < groups->len; i++) {
        g_autofree char *lower = g_utf8_strdown(groups->pdata[i], -1);
        key.group = g_intern_string(lower);
        add_to_line(report->lines, &key, count);
    }
}

static Value cell(int64_t figure)
{
    return figure != WITHHELD ? as_int(figure) : as_text(NULL);
}

static void give_row(const Line *line, const Turnout *turnout, Cost cost, RowSink sink)
{
    g_autofree char *month =
        line->month != 0 ? g_strdup_printf("%04d-%02d", line->month / 100, line->month % 100)
                         : NULL;
    g_autofree char *all = amount_format(cost.all, cost.currency);
    g_autofree char *follow_ups = amount_format(cost.follow_ups, cost.currency);
    const int64_t *visits = turnout->visits;
    SINK_ROW(sink, {"tenantId", as_text(line->tenant_id)}, {"group", as_text(line->group)},
             {"programme", as_text(line->programme)}, {"month", as_text(month)},
             {"due", cell(turnout->due)}, {"came", cell(visits[ATTENDANCE_CAME])},
             {"cameLate", cell(visits[ATTENDANCE_CAME_LATE])},
             {"cancelled", cell(visits[ATTENDANCE_CANCELLED])},
             {"rebooked", cell(visits[ATTENDANCE_REBOOKED])},
             {"missed", cell(visits[ATTENDANCE_MISSED])},
             {"unknown", cell(visits[ATTENDANCE_UNKNOWN])},
             {"cameElsewhere", cell(visits[ATTENDANCE_CAME_ELSEWHERE])},
             {"transferred", cell(visits[ATTENDANCE_TRANSFERRED])},
             {"died", cell(visits[ATTENDANCE_DIED])}, {"pending", cell(visits[ATTENDANCE_PENDING])},
             {"returnedAfterText", cell(turnout->returned_after_text)},
             {"returnedAfterCall", cell(turnout->returned_after_call)}, {"cost", as_text(all)},
             {"followUpCost", as_text(follow_ups)}, {"currency", as_text(cost.currency)},
             {"withheld", as_bool(line->is_guarded)});
}

static gboolean give_line(void *data, void *unused G_GNUC_UNUSED, void *sink)
{
    Line *line = data;
    /* A cost is a count of texts by another name. */
    if (line->is_guarded) {
        turnout_withhold_small(&line->turnout);
        g_array_set_size(line->costs, 0);
        /* A line with no figure would still say that the clinic has such a patient. */
        if (line->turnout.due == WITHHELD && line->turnout.visits[ATTENDANCE_PENDING] == WITHHELD)
            return FALSE;
    }
    const Cost *costs = (const Cost *)line->costs->data;
    give_row(line, &line->turnout, line->costs->len > 0 ? costs[0] : (Cost){0}, *(RowSink *)sink);
    for (guint i = 1; i < line->costs->len; i++)
        give_row(line, &(Turnout){0}, costs[i], *(RowSink *)sink);
    return FALSE;
}

bool attendance_report(Store *store, const AttendanceQuery *query, RowSink sink, GError **error)
{
    g_autoptr(GTree) lines = g_tree_new_full(in_order, NULL, line_free, NULL);
    if (!attendance_counts_list(store, query->filter, take_count, &(Report){store, query, lines},
                                error))
        return false;
    g_tree_foreach(lines, give_line, &sink);
    return true;
}
