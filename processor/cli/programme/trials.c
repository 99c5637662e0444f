/* trial start, stop and list. */
#include "processor/cli/commands.h"

#include "common/base/text.h"
#include "common/cli/listing.h"
#include "common/protocol/routing.h"
#include "processor/cli/tenant/tenant_edit.h"
#include "processor/store/access/audit.h"
#include "processor/store/programme/programmes.h"
#include "processor/store/programme/trials.h"
#include "processor/store/tenant/catalogue.h"
#include "processor/transactions/attendance/change_ladders.h"
#include "processor/views/programme/trial_report.h"

#include <inttypes.h>
#include <stdio.h>

/* Enough to show a gain of six points, four times in five, from any rate. */
#define USUAL_SIZE 1100
#define MOST_SIZE 10000000

static bool read_trial(const Args *args, Trial *trial, GError **error)
{
    const char *programme = args_required_flag(args, "programme", error);
    const char *arms = programme != NULL ? args_required_flag(args, "arms", error) : NULL;
    const char *size = args_flag(args, "size");
    if (arms == NULL)
        return false;
    g_autofree char *name = g_ascii_strdown(args_at(args, 0), -1);
    g_autofree char *base = g_ascii_strdown(programme, -1);
    *trial = (Trial){.size = USUAL_SIZE};
    if (!tenant_id_check(name, NULL))
        return fail(error, ERROR_USAGE, "a trial's name has up to 63 of a-z, 0-9, - and _");
    if (size != NULL && !g_ascii_string_to_signed(size, 10, 1, MOST_SIZE, &trial->size, NULL))
        return fail(error, ERROR_USAGE, "--size takes a whole number from 1 to %d", MOST_SIZE);
    g_strlcpy(trial->name, name, sizeof trial->name);
    g_strlcpy(trial->programme, base, sizeof trial->programme);
    return trial_parse_arms(trial, arms, error);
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

static bool begin(Store *store, Trial *trial, GError **error)
{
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
    return trials_save(store, trial, error) && catalogue_want_replan(store, users, error) &&
           audit_add(store, "trial start", trial->name, detail, error);
}

static bool start(const Args *args, GError **error)
{
    Trial trial;
    const char *silent_arm = NULL;
    g_autoptr(Centre) centre = read_trial(args, &trial, error) ? centre_open(args, error) : NULL;
    if (centre == NULL || !check_trial(centre->store, &trial, &silent_arm, error))
        return false;
    if (silent_arm != NULL) {
        printf("Patients in the arm %s will get no reminders and no follow-ups, and some will miss "
               "care for that.\n",
               silent_arm);
        if (!args_confirm(args, "Has that been approved?", error))
            return false;
    }
    if (!STORE_RECONFIGURE(centre->store, error, begin, &trial) ||
        !tenant_finish_replanning(centre->store, NULL, error))
        return false;
    printf("Started. It can tell once each arm has %" PRId64
           " visits due:\n  clinicwire report attendance --trial %s\n",
           trial.size, trial.name);
    return true;
}

static bool end(Store *store, const char *name, GError **error)
{
    Trial trial;
    if (!trials_find(store, name, &trial, error))
        return false;
    if (trial.stopped_at != NEVER)
        return true;
    trial.stopped_at = instant_now();
    g_autoptr(GPtrArray) users = programmes_users(store, trial.programme);
    return trials_save(store, &trial, error) && catalogue_want_replan(store, users, error) &&
           catalogue_note_new_ladders(store, users, error) &&
           audit_add(store, "trial stop", trial.name, NULL, error);
}

static bool stop(const Args *args, GError **error)
{
    g_autoptr(Centre) centre = centre_open(args, error);
    if (centre == NULL || !STORE_RECONFIGURE(centre->store, error, end, args_at(args, 0)) ||
        !tenant_finish_replanning(centre->store, NULL, error))
        return false;
    puts("Stopped. Its patients have their programme's own rules again, and its report stays.");
    return true;
}

static bool give_trials(const Centre *centre, RowSink sink, GError **error)
{
    return trial_report_list(centre->store, sink, error);
}

static bool list(const Args *args, GError **error)
{
    return centre_list(args, give_trials, "name,programme,arms,size,startedAt,stoppedAt",
                       "No trials. Begin one with `clinicwire trial start`.", error);
}

const Command COMMAND_TRIAL_START = {
    .name = "trial start",
    ONE_ARGUMENT("NAME"),
    .summary = "Split a programme's patients between arms, to learn which brings more of them.\n"
               "Each arm is a programme, of which only the reminders and follow-ups count.",
    .example = "trial start short-text --programme art --arms art=50,art-short=50",
    .flags = FLAGS({"programme", "NAME", "Whose patients"},
                   {"arms", "LIST", "Programmes and their shares; the first is the one to beat"},
                   {"size", "N",
                    "Visits in each arm before it can tell (default: " G_STRINGIFY(USUAL_SIZE) ")"},
                   YES_FLAG),
    .run = start,
};

const Command COMMAND_TRIAL_STOP = {
    .name = "trial stop",
    ONE_ARGUMENT("NAME"),
    .summary = "End a trial. Visits that were due before now still count.",
    .example = "trial stop short-text",
    .run = stop,
};

const Command COMMAND_TRIAL_LIST = {
    .name = "trial list",
    .summary = "List the trials, running and ended.",
    .example = "trial list",
    .flags = FLAGS(JSON_FLAG),
    .run = list,
};
