#include "processor/cli/action_commands.h"

#include "processor/actions/action.h"
#include "processor/cli/centre.h"
#include "processor/store/database/journal.h"
#include "processor/store/database/journal_marks.h"
#include "processor/transactions/database/keep_journal.h"

#include <stdio.h>

static void print_bare(void *column, const Field *row)
{
    puts(field_named(row, column).text);
}

/* No scheduler may be running to do it. A failure is only a warning. */
static void copy_new_entries(Store *store)
{
    g_autoptr(GArray) entries = journal_read_unpublished(store, NULL);
    if (entries == NULL || entries->len == 0)
        return;
    g_autoptr(GError) error = NULL;
    if (!keep_journal_once(store, &(JournalKeeper){0}, &error))
        (void)fprintf(stderr, "The journal on the broker is left to the scheduler: %s\n",
                      error->message);
}

/* Where there are rows, they alone go to standard output. One column is printed with no heading. */
static bool perform(const Args *args, GError **error)
{
    const Action *action = args_command(args)->context;
    const char *columns = action->columns != NULL ? action->columns : "";
    g_autoptr(Listing) listing = centre_table_or_csv(args, columns, "Nothing.", error);
    g_autoptr(Centre) centre = listing != NULL ? centre_open(args, error) : NULL;
    /* A change to a backup's row would replace what the journal has yet to bring back. */
    if (centre == NULL || !STORE_READ(centre->store, error, journal_marks_check))
        return false;
    bool is_bare = strchr(columns, ',') == NULL && !args_switch(args, "json");
    g_autoptr(Json) answer = json_from_fields(NULL);
    Act act = {action,
               centre->store,
               args,
               .tenant_id = centre->tenant_id,
               .is_dry_run = args_switch(args, "dry-run"),
               .ask = args_switch(args, "yes") ? NULL : args_confirm,
               .lines = action->columns != NULL ? stderr : stdout,
               .answer = answer,
               .rows = is_bare ? (RowSink){print_bare, (char *)columns} : listing_sink(listing)};
    bool done = act_perform(&act, error);
    if (done && !is_bare)
        listing_finish(listing);
    copy_new_entries(centre->store);
    return done;
}

static void take_subject(Command *command, const Parameter *subject)
{
    command->arguments = subject->form;
    command->least_arguments = subject->form[0] != '[';
    command->most_arguments = strstr(subject->form, "...") != NULL ? ANY_NUMBER : 1;
}

static Command *command_of(const Action *action)
{
    static const Flag ASKING[] = {
        {"dry-run", NULL, "Show what it would do, and change nothing"},
        {"yes", NULL, "Go ahead without asking"},
    };
    static const Flag FORMATS[] = {JSON_FLAG, CSV_FLAG};
    Command *command = g_new(Command, 1);
    *command = (Command){action->name,
                         .summary = action->summary,
                         .example = action->example,
                         .setting_flags = action->settings,
                         .print_more_help = action->print_more_help,
                         .run = perform,
                         .context = action};
    GArray *flags = g_array_new(TRUE, TRUE, sizeof(Flag));
    for (const Parameter *each = action->parameters; each->name != NULL; each++) {
        const Flag flag = {each->name, each->form, each->help};
        if ((each->traits & SUBJECT) != 0)
            take_subject(command, each);
        else if ((each->traits & API_ONLY) == 0)
            g_array_append_val(flags, flag);
    }
    if (action->preview != NULL)
        g_array_append_vals(flags, ASKING, G_N_ELEMENTS(ASKING));
    if (action->columns != NULL)
        g_array_append_vals(flags, FORMATS, G_N_ELEMENTS(FORMATS));
    command->flags = (Flag *)g_array_free(flags, FALSE);
    return command;
}

static void command_free(void *command)
{
    g_free((Flag *)((Command *)command)->flags);
    g_free(command);
}

GPtrArray *action_commands_new(void)
{
    g_autoptr(GPtrArray) actions = actions_all();
    GPtrArray *commands = g_ptr_array_new_with_free_func(command_free);
    for (guint i = 0; i < actions->len; i++)
        if (((const Action *)actions->pdata[i])->example != NULL)
            g_ptr_array_add(commands, command_of(actions->pdata[i]));
    return commands;
}
