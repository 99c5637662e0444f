#include "common/cli/command.h"

#include "common/base/text.h"
#include "common/config/ini.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    char *name;
    char *help;
    GStrv values;
    gboolean present;
    bool may_repeat;
} GivenFlag;

struct Args {
    const Command *command; /* NULL unless they are from a command line */
    GPtrArray *flags;
    GStrv arguments;
};

static void given_flag_free(void *data)
{
    GivenFlag *flag = data;
    g_free(flag->name);
    g_free(flag->help);
    g_strfreev(flag->values);
    g_free(flag);
}

Args *args_new(void)
{
    Args *args = g_new0(Args, 1);
    args->flags = g_ptr_array_new_with_free_func(given_flag_free);
    args->arguments = g_new0(char *, 1);
    return args;
}

void args_free(Args *args)
{
    g_ptr_array_unref(args->flags);
    g_strfreev(args->arguments);
    g_free(args);
}

static GivenFlag *find_flag(const Args *args, const char *key)
{
    g_autofree char *name = g_strdelimit(g_strdup(key), "_", '-');
    for (guint i = 0; i < args->flags->len; i++) {
        GivenFlag *flag = args->flags->pdata[i];
        if (text_equal(flag->name, name))
            return flag;
    }
    return NULL;
}

static GivenFlag *add_flag(Args *args, const char *name)
{
    GivenFlag *flag = g_new0(GivenFlag, 1);
    flag->name = g_strdelimit(g_strdup(name), "_", '-');
    g_ptr_array_add(args->flags, flag);
    return flag;
}

static void append(GStrv *values, const char *value)
{
    guint count = *values != NULL ? g_strv_length(*values) : 0;
    *values = g_renew(char *, *values, count + 2);
    (*values)[count] = g_strdup(value);
    (*values)[count + 1] = NULL;
}

void args_add(Args *args, const char *name, const char *value)
{
    GivenFlag *flag = name != NULL ? find_flag(args, name) : NULL;
    if (name != NULL && flag == NULL)
        flag = add_flag(args, name);
    if (flag != NULL)
        flag->present = TRUE;
    append(flag != NULL ? &flag->values : &args->arguments, value);
}

static GivenFlag *offer_flag(Args *args, GOptionGroup *group, Flag offered)
{
    GivenFlag *flag = add_flag(args, offered.name);
    flag->help = g_strdup(offered.help);
    /* As file names, values are passed through as they are, whatever the locale. */
    bool takes_value = offered.argument != NULL;
    flag->may_repeat = takes_value && g_str_has_suffix(offered.argument, "...");
    const GOptionEntry entries[] = {
        {flag->name, 0, 0, takes_value ? G_OPTION_ARG_FILENAME_ARRAY : G_OPTION_ARG_NONE,
         takes_value ? (void *)&flag->values : (void *)&flag->present, flag->help,
         offered.argument},
        {0},
    };
    g_option_group_add_entries(group, entries);
    return flag;
}

static void offer_settings(Args *args, GOptionGroup *group, const Setting *table)
{
    for (const Setting *setting = table; setting != NULL && setting->key != NULL; setting++) {
        g_autofree char *help =
            setting->fallback != NULL
                ? g_strdup_printf("%s (default: %s)", setting->help, setting->fallback)
                : g_strdup(setting->help);
        GivenFlag *flag = offer_flag(args, group, (Flag){setting->key, "VALUE", help});
        flag->may_repeat = setting->list;
        g_autofree char *file_key = g_strconcat(setting->key, "_file", NULL);
        if (setting_takes_file(setting))
            offer_flag(args, group, (Flag){file_key, "FILE", "the same, read from a file"});
    }
}

static GOptionContext *describe(const Program *program, const Command *command, Args *args)
{
    GOptionContext *context = g_option_context_new(command->arguments);
    g_autofree char *example =
        g_strdup_printf("Example:\n  %s %s\n", program->name, command->example);
    g_option_context_set_summary(context, command->summary);
    g_option_context_set_description(context, example);
    g_option_context_set_help_enabled(context, FALSE);

    GOptionGroup *own = g_option_group_new("", "", "", NULL, NULL);
    for (const Flag *flag = command->flags; flag != NULL && flag->name != NULL; flag++)
        offer_flag(args, own, *flag);
    offer_settings(args, own, command->setting_flags);
    offer_flag(args, own, (Flag){"config", "FILE", "Read settings from this INI file"});
    offer_flag(args, own, (Flag){"help", NULL, "Show this help"});
    offer_flag(args, own, (Flag){"help-settings", NULL, "List the settings, which are flags too"});
    g_option_context_set_main_group(context, own);
    return context;
}

static void print_overview(const Program *program, const char *noun, FILE *out)
{
    (void)fprintf(out, "%s\n\nUsage: %s COMMAND [FLAGS]\n\n", program->summary, program->name);
    for (const Command *const *command = program->commands; *command != NULL; command++)
        if (g_str_has_prefix((*command)->name, noun))
            (void)fprintf(out, "  %-17s %.*s\n", (*command)->name,
                          (int)strcspn((*command)->summary, "\n"), (*command)->summary);
    (void)fprintf(out, "\n`%s COMMAND --help` gives a command's flags and an example.\n",
                  program->name);
}

/* The values are not shown, since they may be secrets. */
static bool check_repeats(const Args *args, GError **error)
{
    for (guint i = 0; i < args->flags->len; i++) {
        const GivenFlag *flag = args->flags->pdata[i];
        for (char **value = flag->values; value != NULL && *value != NULL; value++)
            if (!flag->may_repeat && !text_equal(*value, flag->values[0]))
                return fail(error, ERROR_USAGE,
                            "--%s was given twice, with different values; give it once",
                            flag->name);
    }
    return true;
}

static bool run_command(const Program *program, const Command *command, GStrv *words,
                        GError **error)
{
    g_autoptr(Args) args = args_new();
    args->command = command;
    g_autofree char *full_name = g_strdup_printf("%s %s", program->name, command->name);
    g_set_prgname(full_name);
    g_autoptr(GOptionContext) context = describe(program, command, args);
    GOptionGroup *settings = g_option_group_new("settings", "Settings:", "", NULL, NULL);
    offer_settings(args, settings, program->settings);
    g_option_context_add_group(context, settings);
    if (!g_option_context_parse_strv(context, words, error)) {
        error_reclass(error, ERROR_USAGE);
        return false;
    }
    if (args_switch(args, "help") || args_switch(args, "help-settings")) {
        GOptionGroup *group = args_switch(args, "help") ? NULL : settings;
        g_autofree char *help = g_option_context_get_help(context, TRUE, group);
        (void)fputs(help, stdout);
        if (command->print_more_help != NULL)
            command->print_more_help();
        return true;
    }
    g_strfreev(args->arguments);
    args->arguments = g_strdupv(*words + (text_equal((*words)[1], "--") ? 2 : 1));
    int count = (int)g_strv_length(args->arguments);
    if (count < command->least_arguments)
        return fail(error, ERROR_USAGE, "%s needs %s", command->name, command->arguments);
    if (count > command->most_arguments)
        return fail(error, ERROR_USAGE, "%s was given too many arguments", command->name);
    return check_repeats(args, error) && command->run(args, error);
}

/* Flags may stand before the command, as in `clinicwire --config FILE init`. */
static int find_first_word(int argc, char **argv)
{
    int at = 1;
    while (at < argc && argv[at][0] == '-') {
        bool stands_alone =
            strchr(argv[at], '=') != NULL || text_list_has("--json,--help", argv[at]);
        at += stands_alone ? 1 : 2;
    }
    return MIN(at, argc);
}

static const Command *find_command(const Program *program, char **words, int *length)
{
    const Command *found = NULL;
    g_autofree char *pair = words[0] != NULL ? g_strjoin(" ", words[0], words[1], NULL) : NULL;
    for (const Command *const *command = program->commands; *command != NULL; command++) {
        if (found == NULL && text_equal((*command)->name, words[0]))
            found = *command;
        if (text_equal((*command)->name, pair))
            found = *command;
    }
    *length = found != NULL && strchr(found->name, ' ') != NULL ? 2 : 1;
    return found;
}

static int explain_no_command(const Program *program, char **argv, const char *first_word)
{
    const char *const *words = (const char *const *)argv;
    if (g_strv_contains(words, "--version")) {
        printf("%s %s\n", program->name, CLINICWIRE_VERSION);
        return 0;
    }
    const char *noun = "";
    for (const Command *const *command = program->commands; *command != NULL; command++)
        if (first_word != NULL && g_str_has_prefix((*command)->name, first_word))
            noun = first_word;
    if (g_strv_contains(words, "--help") || g_strv_contains(words, "-h") ||
        text_equal(first_word, "help")) {
        print_overview(program, noun, stdout);
        return 0;
    }
    if (first_word != NULL)
        (void)fprintf(stderr, "%s: that is not a command.\n\n", program->name);
    print_overview(program, noun, stderr);
    return 2;
}

static bool is_switch_flag(const Setting *table, const char *word)
{
    g_autofree char *key = g_str_has_prefix(word, "--") ? ini_normal_key(word + 2) : NULL;
    for (const Setting *setting = table; setting != NULL && setting->key != NULL; setting++)
        if (setting->parse == setting_switch && text_equal(setting->key, key))
            return true;
    return false;
}

/* Lets a yes-or-no setting stand alone, as in --paused, as well as take a value. */
static void add_word(GStrvBuilder *words, const Program *program, const Command *command,
                     const char *word, const char *next)
{
    bool truth = false;
    bool is_switch =
        is_switch_flag(program->settings, word) || is_switch_flag(command->setting_flags, word);
    g_strv_builder_add(words, text_equal(word, "-h") ? "--help" : word);
    if (is_switch && (next == NULL || !setting_switch(NULL, next, &truth, NULL)))
        g_strv_builder_add(words, "yes");
}

int program_main(const Program *program, int argc, char **argv)
{
    (void)signal(SIGPIPE, SIG_IGN);
    (void)signal(SIGXFSZ, SIG_IGN);
    int first = find_first_word(argc, argv);
    int length = 0;
    const Command *command = find_command(program, argv + first, &length);
    if (command == NULL)
        return explain_no_command(program, argv, argv[first]);

    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (int i = 0; i < argc; i++)
        if (i < first || i >= first + length)
            add_word(builder, program, command, argv[i], argv[i + 1]);
    g_auto(GStrv) words = g_strv_builder_end(builder);
    g_autoptr(GError) error = NULL;
    bool done = run_command(program, command, &words, &error);
    if (fflush(stdout) != 0 && errno != EPIPE && done)
        done = fail(&error, ERROR_UNAVAILABLE, "cannot write the output: %s", g_strerror(errno));
    if (done)
        return 0;
    (void)fprintf(stderr, "%s: %s\n", program->name, error->message);
    if (!error_is(error, ERROR_USAGE))
        return 1;
    (void)fprintf(stderr, "See `%s %s --help`.\n", program->name, command->name);
    return 2;
}

const Command *args_command(const Args *args)
{
    return args->command;
}

const char *args_at(const Args *args, int index)
{
    return index < (int)g_strv_length(args->arguments) ? args->arguments[index] : NULL;
}

const char *const *args_flag_values(const Args *args, const char *name)
{
    static const char *const NONE[] = {NULL};
    const GivenFlag *flag = find_flag(args, name);
    return flag != NULL && flag->values != NULL ? (const char *const *)flag->values : NONE;
}

const char *args_flag(const Args *args, const char *name)
{
    const char *last = NULL;
    for (const char *const *value = args_flag_values(args, name); *value != NULL; value++)
        last = *value;
    return last;
}

bool args_switch(const Args *args, const char *name)
{
    const GivenFlag *flag = find_flag(args, name);
    return flag != NULL && flag->present;
}

bool args_blame(const Args *args, const char *name, GError **error)
{
    return args->command != NULL ? fail_within(error, "--%s ", name)
                                 : fail_within(error, "%s: ", name);
}

const char *args_required_flag(const Args *args, const char *name, GError **error)
{
    const char *value = args_flag(args, name);
    if (value == NULL) {
        error_set(error, ERROR_USAGE, args->command != NULL ? "is needed" : "is missing");
        args_blame(args, name, error);
    }
    return value;
}

bool args_gives_any(const Args *args, const Setting *table)
{
    for (const Setting *setting = table; setting->key != NULL; setting++) {
        g_autofree char *file_key = g_strconcat(setting->key, "_file", NULL);
        if (args_flag(args, setting->key) != NULL || args_flag(args, file_key) != NULL)
            return true;
    }
    return false;
}

static bool apply_file(const Args *args, Settings *settings, const char *key, GHashTable *files,
                       GError **error)
{
    g_autofree char *file_key = g_strconcat(key, "_file", NULL);
    const char *path = args_flag(args, file_key);
    if (files != NULL && g_hash_table_contains(files, key))
        return settings_set(settings, key, g_hash_table_lookup(files, key), error);
    if (path != NULL && !settings_set(settings, file_key, path, error))
        return false;
    if (path != NULL && files != NULL)
        g_hash_table_insert(files, (char *)key, g_strdup(settings_given(settings, key)));
    return true;
}

bool args_apply_flags_again(const Args *args, Settings *settings, GHashTable *files, GError **error)
{
    for (const Setting *setting = settings_table(settings); setting->key != NULL; setting++) {
        const char *key = setting->key;
        const char *last = args_flag(args, key);
        g_autofree char *all = g_strjoinv(",", (char **)args_flag_values(args, key));
        if ((setting_takes_file(setting) && !apply_file(args, settings, key, files, error)) ||
            (last != NULL && !settings_set(settings, key, setting->list ? all : last, error))) {
            error_reclass(error, ERROR_USAGE);
            return false;
        }
    }
    return true;
}

bool args_apply_flags(const Args *args, Settings *settings, GError **error)
{
    return args_apply_flags_again(args, settings, NULL, error);
}

const char *args_config_path(const Args *args, const char *prefix, const char *default_path)
{
    g_autofree char *variable = g_strconcat(prefix, "CONFIG", NULL);
    const char *path = args_flag(args, "config");
    if (path == NULL)
        path = g_getenv(variable);
    return path != NULL && *path != '\0' ? path : default_path;
}

bool args_load_settings(const Args *args, Settings *settings, const char *prefix,
                        const char *default_path, GError **error)
{
    const char *path = args_config_path(args, prefix, default_path);
    bool absent = path == default_path && access(path, F_OK) != 0 && errno == ENOENT;
    if (!absent && !settings_read_file(settings, path, error))
        return false;
    if (!settings_read_environment(settings, prefix, error) ||
        !args_apply_flags(args, settings, error))
        return false;
    return settings_check_required(settings, error) ||
           fail_advising(error, "put it in %s, or name another file with --config", path);
}

char *terminal_ask(const char *question, const char *proposal)
{
    if (!isatty(STDIN_FILENO))
        return NULL;
    (void)fflush(stdout);
    (void)fprintf(stderr, "%s [%s]: ", question, proposal);
    char line[4096];
    if (fgets(line, sizeof line, stdin) == NULL)
        return NULL;
    char *answer = text_trimmed(line);
    return answer != NULL ? answer : g_strdup(proposal);
}

bool args_confirm(const Args *args, const char *question, GError **error)
{
    if (args_switch(args, "yes"))
        return true;
    g_autofree char *answer = terminal_ask(question, "no");
    if (answer == NULL)
        return fail(error, ERROR_USAGE, "%s Add --yes to go ahead", question);
    return text_list_has("y,yes", answer) || fail(error, ERROR_DENIED, "nothing was changed");
}
