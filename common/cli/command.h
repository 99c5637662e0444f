/* The command line of both programs: `PROGRAM [NOUN] VERB [FLAGS] [ARGUMENTS]`, help, exit status.
 */
#pragma once

#include "common/config/settings.h"

#define ANY_NUMBER G_MAXINT

typedef struct {
    const char *name;
    const char *argument; /* NULL for a switch; it ends in ... if the flag may be repeated */
    const char *help;
} Flag;

#define FLAGS(...) ((const Flag[]){__VA_ARGS__, {NULL, NULL, NULL}})
/* clang-format off */
#define JSON_FLAG {"json", NULL, "Print one JSON object a line"}
/* clang-format on */

/* For a Command's initializer. */
#define ONE_ARGUMENT(name) .arguments = (name), .least_arguments = 1, .most_arguments = 1

typedef struct Args Args;

typedef struct {
    const char *name; /* one word or two */
    const char *arguments;
    int least_arguments;
    int most_arguments;
    const char *summary;
    const char *example;
    const Flag *flags;
    const Setting *setting_flags; /* a table whose keys are flags of this command too */
    void (*print_more_help)(void);
    bool (*run)(const Args *args, GError **error);
    const void *context; /* for a `run` that serves many commands */
} Command;

typedef struct {
    const char *name;
    const char *summary;
    const Command *const *commands; /* ends with NULL */
    const Setting *settings;        /* flags of every command */
} Program;

/* Returns the exit status: 0, 1 for failure, 2 for wrong use. */
int program_main(const Program *program, int argc, char **argv);

/* Empty Args, to fill from a source other than a command line, such as a request's body. */
Args *args_new(void);
/* A NULL name adds an argument, and a NULL value turns a switch on. */
void args_add(Args *args, const char *name, const char *value);
void args_free(Args *args);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Args, args_free)

const Command *args_command(const Args *args);
/* NULL beyond the last. */
const char *args_at(const Args *args, int index);
/* The flag's value, or NULL. Only one that may be repeated can have others before it. */
const char *args_flag(const Args *args, const char *name);
/* Every value that a repeated flag was given, then NULL. */
const char *const *args_flag_values(const Args *args, const char *name);
bool args_switch(const Args *args, const char *name);
/* Begins the error's message with the name, as its source writes that. It gives false. */
bool args_blame(const Args *args, const char *name, GError **error);
const char *args_required_flag(const Args *args, const char *name, GError **error);
/* Whether any flag that is one of the table's keys was given. */
bool args_gives_any(const Args *args, const Setting *table);
/* Gives `settings` those flags that are its keys. */
MUST_USE bool args_apply_flags(const Args *args, Settings *settings, GError **error);
/* The same, but `files` keeps what each KEY_file held, since a pipe can be read only once. */
MUST_USE bool args_apply_flags_again(const Args *args, Settings *settings, GHashTable *files,
                                     GError **error);
/* --config FILE or PREFIX_CONFIG, else `default_path`. */
const char *args_config_path(const Args *args, const char *prefix, const char *default_path);
/* The config file, then the environment, then flags. Only the default file may be missing. */
MUST_USE bool args_load_settings(const Args *args, Settings *settings, const char *prefix,
                                 const char *default_path, GError **error);

/* Asks on the terminal; an empty answer gives `proposal`. NULL if there is no terminal. */
char *terminal_ask(const char *question, const char *proposal);
/* True for --yes, or a yes on the terminal. */
MUST_USE bool args_confirm(const Args *args, const char *question, GError **error);
