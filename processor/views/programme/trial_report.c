#include "processor/views/programme/trial_report.h"

#include "processor/rules/attendance/turnout.h"
#include "processor/rules/programme/mapping.h"
#include "processor/store/programme/programmes.h"
#include "processor/store/programme/trials.h"
#include "processor/store/tenant/catalogue.h"

typedef struct {
    const Trial *trial;
    int64_t keys[ARM_LIMIT];
    GHashTable *months; /* "tenant month" to a Turnout for each arm */
    Turnout arms[ARM_LIMIT];
} Results;

typedef struct {
    Value rate;
    Value difference;
    Value low;
    Value high;
} Figures;

static void take_count(const AttendanceCount *count, void *context)
{
    Results *results = context;
    for (int arm = 0; arm < results->trial->arm_count; arm++) {
        if (count->arm_key != results->keys[arm])
            continue;
        g_autofree char *key = g_strdup_printf("%s %d", count->tenant_id, count->month);
        Turnout *arms = g_hash_table_lookup(results->months, key);
        if (arms == NULL) {
            arms = g_new0(Turnout, ARM_LIMIT);
            g_hash_table_insert(results->months, g_steal_pointer(&key), arms);
        }
        turnout_add(&arms[arm], count->attendance, count->returned_after, count->visits);
    }
}

static bool all_have_safe_rates(const Turnout *arms, int count)
{
    for (int arm = 0; arm < count; arm++)
        if (!turnout_has_safe_rate(&arms[arm]))
            return false;
    return true;
}

/*
 * A reader can ask for any clinic or group, and has each clinic's months in the attendance report.
 * So a guarded total adds up only the months that could be shown alone, and no subtraction gives
 * more.
 */
static void add_up(Results *results, bool is_guarded)
{
    int count = results->trial->arm_count;
    g_autoptr(GList) months = g_hash_table_get_values(results->months);
    for (const GList *month = months; month != NULL; month = month->next) {
        const Turnout *arms = month->data;
        if (is_guarded && !all_have_safe_rates(arms, count))
            continue;
        for (int arm = 0; arm < count; arm++)
            turnout_add_all(&results->arms[arm], &arms[arm]);
    }
}

static Figures figures_of(const Results *results, int arm, bool late_too)
{
    Figures figures = {as_text(NULL), as_text(NULL), as_text(NULL), as_text(NULL)};
    Proportion own = turnout_came(&results->arms[arm], late_too);
    Proportion first = turnout_came(&results->arms[0], late_too);
    if (own.of == 0)
        return figures;
    figures.rate = as_fraction((double)own.count / (double)own.of);
    if (arm == 0 || first.of == 0)
        return figures;
    Estimate difference = proportion_difference(own, first);
    return (Figures){figures.rate, as_fraction(difference.value), as_fraction(difference.low),
                     as_fraction(difference.high)};
}

/* Looking again and again, and stopping at the first difference, finds one where there is none. */
static const char *finding_of(const Results *results, Figures figures)
{
    for (int arm = 0; arm < results->trial->arm_count; arm++)
        if (results->arms[arm].due < results->trial->size)
            return "too_early";
    if (figures.difference.kind == VALUE_NULL)
        return NULL;
    if (figures.low.fraction > 0)
        return "better";
    return figures.high.fraction < 0 ? "worse" : "no_clear_difference";
}

static Value count_of(const Turnout *turnout, Attendance attendance, bool is_guarded)
{
    return is_guarded ? as_text(NULL) : as_int(turnout->visits[attendance]);
}

static void give_arm(const Results *results, int arm, bool is_guarded, RowSink sink)
{
    const Trial *trial = results->trial;
    const Turnout *turnout = &results->arms[arm];
    Figures all = figures_of(results, arm, true);
    /* The two rates together would tell how many came late, so a guarded report has only one. */
    Value none = as_text(NULL);
    Figures on_time =
        is_guarded ? (Figures){none, none, none, none} : figures_of(results, arm, false);
    SINK_ROW(sink, {"trial", as_text(trial->name)}, {"arm", as_text(trial->arms[arm].programme)},
             {"size", as_int(trial->size)},
             {"due", is_guarded && turnout->due == 0 ? none : as_int(turnout->due)},
             {"came", count_of(turnout, ATTENDANCE_CAME, is_guarded)},
             {"cameLate", count_of(turnout, ATTENDANCE_CAME_LATE, is_guarded)},
             {"cancelled", count_of(turnout, ATTENDANCE_CANCELLED, is_guarded)},
             {"unknown", count_of(turnout, ATTENDANCE_UNKNOWN, is_guarded)},
             {"cameElsewhere", count_of(turnout, ATTENDANCE_CAME_ELSEWHERE, is_guarded)},
             {"transferred", count_of(turnout, ATTENDANCE_TRANSFERRED, is_guarded)},
             {"died", count_of(turnout, ATTENDANCE_DIED, is_guarded)}, {"rate", all.rate},
             {"difference", all.difference}, {"low", all.low}, {"high", all.high},
             {"onTimeRate", on_time.rate}, {"onTimeDifference", on_time.difference},
             {"onTimeLow", on_time.low}, {"onTimeHigh", on_time.high},
             {"finding", as_text(finding_of(results, all))}, {"withheld", as_bool(is_guarded)});
}

bool trial_report(Store *store, const Trial *trial, const GPtrArray *tenant_ids, Reader reader,
                  RowSink sink, GError **error)
{
    g_autoptr(GHashTable) months = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    Results results = {.trial = trial, .months = months};
    for (int arm = 0; arm < trial->arm_count; arm++)
        results.keys[arm] = trials_arm_key(store, trial, arm);
    const CountFilter filter = {.tenant_ids = tenant_ids, .ripe_only = true};
    if (!attendance_counts_list(store, filter, take_count, &results, error))
        return false;
    bool is_guarded = !reader_sees(reader, programmes_find(store, trial->programme, NULL));
    add_up(&results, is_guarded);
    for (int arm = 0; arm < trial->arm_count; arm++)
        give_arm(&results, arm, is_guarded, sink);
    return true;
}

static bool any_has_programme(const Store *store, const GPtrArray *tenant_ids, const char *name)
{
    for (guint i = 0; i < tenant_ids->len; i++) {
        const Tenant *tenant = catalogue_tenant(store, tenant_ids->pdata[i], NULL);
        if (tenant != NULL && mapping_names_programme(tenant->mappings, name))
            return true;
    }
    return false;
}

bool trial_report_each(Store *store, const GPtrArray *tenant_ids, Reader reader, RowSink sink,
                       GError **error)
{
    g_autoptr(GArray) trials = trials_read(store, error);
    for (guint i = 0; trials != NULL && i < trials->len; i++) {
        const Trial *trial = &g_array_index(trials, Trial, i);
        if ((tenant_ids == NULL || any_has_programme(store, tenant_ids, trial->programme)) &&
            !trial_report(store, trial, tenant_ids, reader, sink, error))
            return false;
    }
    return trials != NULL;
}

bool trial_report_list(Store *store, RowSink sink, GError **error)
{
    g_autoptr(GArray) trials = trials_read(store, error);
    for (guint i = 0; trials != NULL && i < trials->len; i++) {
        const Trial *trial = &g_array_index(trials, Trial, i);
        g_autofree char *arms = trial_format_arms(trial);
        SINK_ROW(sink, {"name", as_text(trial->name)}, {"programme", as_text(trial->programme)},
                 {"arms", as_text(arms)}, {"size", as_int(trial->size)},
                 {"startedAt", as_time(trial->started_at)},
                 {"stoppedAt", as_time(trial->stopped_at)});
    }
    return trials != NULL;
}
