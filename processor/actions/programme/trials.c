/* Starting and stopping a trial. */
#include "processor/actions/action.h"

#include "common/protocol/routing.h"
#include "processor/store/programme/programmes.h"
#include "processor/store/programme/trials.h"
#include "processor/store/tenant/catalogue.h"
#include "processor/transactions/attendance/change_ladders.h"

#include <inttypes.h>

/* Enough to show a gain of six points, four times in five, from any rate. */
#define USUAL_SIZE 1100
#define MOST_SIZE 10000000

static bool read_trial(const Act *act, Trial *trial, GError **error)
{
    const char *size = act_text(act, "size");
    g_autofree char *name = g_ascii_strdown(act->subject, -1);
    g_autofree char *base = g_ascii_strdown(act_text(act, "programme"), -1);
    *trial = (Trial){.size = USUAL_SIZE};
    if (!tenant_id_check(name, NULL))
        return fail(error, ERROR_USAGE, "a trial's name has up to 63 of a-z, 0-9, - and _");
    if (size != NULL && !g_ascii_string_to_signed(size, 10, 1, MOST_SIZE, &trial->size, NULL))
        return fail(error, ERROR_USAGE, "--size takes a whole number from 1 to %d", MOST_SIZE);
    g_strlcpy(trial->name, name, sizeof trial->name);
    g_strlcpy(trial->programme, base, sizeof trial->programme);
    return trial_parse_arms(trial, act_text(act, "arms"), error);
}

/* Sets *silent_arm to the name of one that gets nothing, or to NULL. */
static bool check_trial(Store *store, const Trial *trial, const char **silent_arm, GError **error)
{
    const Programme *base = programmes_find(store, trial->programme, error);
    if (base == NULL)
        return false;
    if (trials_find(store, trial->name, &(Trial){0}, NULL))
        return fail(error, ERROR_INVALID,
                    "there has been a trial named %s; give this one another name", trial->name);
    if (programme_running_trial(base) != NULL)
        return fail(error, ERROR_INVALID, "%s is in the trial %s; end that with `trial stop`",
                    base->name, programme_running_trial(base)->name);
    if (programme_is_silent(base))
        return fail(error, ERROR_INVALID, "%s is silent, so no arm may write to its patients",
                    base->name);
    *silent_arm = NULL;
    for (int i = 0; i < trial->arm_count; i++) {
        const Programme *arm = programmes_find(store, trial->arms[i].programme, error);
        if (arm == NULL)
            return false;
        if (arm->problem != NULL)
            return fail(error, ERROR_INVALID, "%s needs `programme set` (%s)", arm->name,
                        arm->problem);
        if (programme_is_silent(arm))
            *silent_arm = trial->arms[i].programme;
    }
    return true;
}

static bool preview(Act *act, GError **error)
{
    Trial *trial = act_plan(act, g_new0(Trial, 1), g_free);
    const char *silent_arm = NULL;
    if (!read_trial(act, trial, error) || !check_trial(act->store, trial, &silent_arm, error))
        return false;
    g_autofree char *arms = trial_format_arms(trial);
    act_say(act, "The patients of %s will be split between %s.", trial->programme, arms);
    if (silent_arm != NULL)
        act_say(act,
                "Patients in the arm %s will get no reminders and no follow-ups, and some will "
                "miss care for that.",
                silent_arm);
    act_ask(act, silent_arm != NULL ? "Has that been approved?" : NULL);
    return true;
}

static bool start(Act *act, GError **error)
{
    Store *store = act->store;
    Trial *trial = act->plan;
    const char *silent_arm = NULL;
    if (!check_trial(store, trial, &silent_arm, error))
        return false;
    g_autoptr(GPtrArray) users = programmes_users(store, trial->programme);
    for (int i = 0; i < trial->arm_count; i++)
        if (!change_ladders(
                store, users,
                &programmes_find(store, trial->arms[i].programme, NULL)->rules.follow_up, error))
            return false;
    trial->started_at = instant_now();
    g_autofree char *arms = trial_format_arms(trial);
    g_autofree char *detail =
        g_strdup_printf("%s: %s, %" PRId64 " visits each%s", trial->programme, arms, trial->size,
                        silent_arm != NULL ? ", with a silent arm" : "");
    act_audit(act, trial->name, detail);
    act_say(act, "Started. It can tell once each arm has %" PRId64 " visits due:", trial->size);
    act_say(act, "  clinicwire report attendance --trial %s", trial->name);
    return trials_save(store, trial, error) && catalogue_want_replan(store, users, error);
}

static bool stop(Act *act, GError **error)
{
    Store *store = act->store;
    Trial trial;
    if (!trials_find(store, act->subject, &trial, error))
        return false;
    act_say(act,
            "Stopped. Its patients have their programme's own rules again, and its report stays.");
    act->is_idle = trial.stopped_at != NEVER;
    if (act->is_idle)
        return true;
    trial.stopped_at = instant_now();
    act_audit(act, trial.name, NULL);
    g_autoptr(GPtrArray) users = programmes_users(store, trial.programme);
    return trials_save(store, &trial, error) && catalogue_want_replan(store, users, error) &&
           catalogue_note_new_ladders(store, users, error);
}

static bool replan(Act *act, GError **error)
{
    return act_replan(act, NULL, error);
}

const Action TRIAL_ACTIONS[] = {
    {"trial start", ROLE_OPERATOR, SCOPE_ANY, CHANGES_CENTRE,
     .summary = "Split a programme's patients between arms, to learn which brings more of them.\n"
                "Each arm is a programme, of which only the reminders and follow-ups count.",
     .example = "trial start short-text --programme art --arms art=50,art-short=50",
     PARAMETERS(
         {"name", "NAME", SUBJECT | NEEDED, "The trial"},
         {"programme", "NAME", NEEDED, "Whose patients"},
         {"arms", "LIST", NEEDED, "Programmes and their shares; the first is the one to beat"},
         {"size", "N", OPTIONAL,
          "Visits in each arm before it can tell (default: " G_STRINGIFY(USUAL_SIZE) ")"}),
     .preview = preview, .run = start, .finish = replan},
    {"trial stop", ROLE_OPERATOR, SCOPE_ANY, CHANGES_CENTRE,
     .summary = "End a trial. Visits that were due before now still count.",
     .example = "trial stop short-text",
     PARAMETERS({"name", "NAME", SUBJECT | NEEDED, "The trial"}), .run = stop, .finish = replan},
    {0},
};
