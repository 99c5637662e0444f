/* programme list, programme show and trial list. */

#include "processor/store/programme/programmes.h"
#include "common/base/text.h"
#include "processor/actions/programme/programme_notes.h"
#include "processor/cli/centre.h"
#include "processor/views/programme/trial_report.h"

#include <stdio.h>

static bool give_programmes(const Centre *centre, RowSink sink, GError **error G_GNUC_UNUSED)
{
    g_autoptr(GPtrArray) names = text_sorted_keys(centre->store->programmes);
    for (guint i = 0; i < names->len; i++) {
        const Programme *programme = programmes_find(centre->store, names->pdata[i], NULL);
        g_autoptr(GPtrArray) users = programmes_users(centre->store, programme->name);
        SINK_ROW(sink, {"name", as_text(programme->name)},
                 {"remind", as_text(settings_given(programme->settings, "remind"))},
                 {"provider", as_text(settings_given(programme->settings, "provider"))},
                 {"private", as_bool(programme->is_private)}, {"tenants", as_int(users->len)},
                 {"problem", as_text(programme->problem)});
    }
    return true;
}

static bool show(const Args *args, GError **error)
{
    g_autoptr(Centre) centre = centre_open(args, error);
    const Programme *programme =
        centre != NULL ? programmes_find(centre->store, args_at(args, 0), error) : NULL;
    if (programme == NULL)
        return false;
    bool json = args_switch(args, "json");
    g_autoptr(GPtrArray) users = programmes_users(centre->store, programme->name);
    listing_print_settings(json,
                           FIELDS({"name", as_text(programme->name)}, {"tenants", as_texts(users)}),
                           programme->settings);
    if (json)
        return true;
    if (programme->encounters != NULL)
        listing_say("Only these encounters count as coming: %s. At a site that has none of them, "
                    "any visit counts.",
                    programme->encounters);
    else
        puts("Any visit counts as coming.");
    puts("What it does not set comes from each tenant. `preview` shows the outcome.");
    g_autoptr(GPtrArray) lines = programme_notes_on_access(centre->store, programme, users, error);
    for (guint i = 0; lines != NULL && i < lines->len; i++)
        listing_say("%s", (char *)lines->pdata[i]);
    return lines != NULL;
}

static bool give_trials(const Centre *centre, RowSink sink, GError **error)
{
    return trial_report_list(centre->store, sink, error);
}

const Command COMMAND_PROGRAMME_LIST = {
    .name = "programme list",
    .summary = "List the programmes.",
    .example = "programme list",
    .flags = FLAGS(JSON_FLAG),
    LISTS(give_programmes, "name,remind,provider,private,tenants",
          "No programmes. Add one with `clinicwire programme add`."),
};

const Command COMMAND_PROGRAMME_SHOW = {
    .name = "programme show",
    ONE_ARGUMENT("NAME"),
    .summary = "Show what a programme sets, and who uses it.",
    .example = "programme show art",
    .flags = FLAGS(JSON_FLAG),
    .run = show,
};

const Command COMMAND_TRIAL_LIST = {
    .name = "trial list",
    .summary = "List the trials, running and ended.",
    .example = "trial list",
    .flags = FLAGS(JSON_FLAG),
    LISTS(give_trials, "name,programme,arms,size,startedAt,stoppedAt",
          "No trials. Begin one with `clinicwire trial start`."),
};
