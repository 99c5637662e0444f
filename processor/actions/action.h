/*
 * An action is something that a person can do. Its one definition gives its command, its API route
 * and its entry in openapi.json. act_perform() asks first, heeds --dry-run and writes the audit.
 */
#pragma once

#include "common/base/text.h"
#include "common/cli/command.h"
#include "processor/rules/access/access.h"
#include "processor/store/appointment/patient_visits.h"

#include <stdio.h>

typedef struct Act Act;
typedef bool ActionStep(Act *act, GError **error);

/* Whose data a request may touch. */
typedef enum {
    SCOPE_COVERED, /* one tenant, or all that the visitor covers */
    SCOPE_ANY,     /* one tenant, or for an operator all */
    SCOPE_ONE,
    SCOPE_NOBODY, /* the visitor need not be known */
} Scope;

enum {
    OPTIONAL = 0,
    NEEDED = 1 << 0,
    SUBJECT = 1 << 1,      /* The command's argument. A form like [ID] may be left out. */
    COMMAND_ONLY = 1 << 2, /* Whatever names a file or a command on the server must be so. */
    API_ONLY = 1 << 3,
    UNTRIMMED = 1 << 4, /* A file's text, whose lines must keep their numbers. */
};

/* A name like text-in is the flag --text-in, and the member textIn of a request's body. */
typedef struct {
    const char *name;
    /* NULL is a switch, DATE a day, a|b a choice, ID... a list, and A=B... an object. */
    const char *form;
    unsigned traits;
    const char *help;
} Parameter;

#define PARAMETERS(...) .parameters = ((const Parameter[]){__VA_ARGS__, {0}})
/* clang-format off */
/* The API takes the tenant from the query, where it checks the visitor's access. */
#define TENANT(help) {"tenant", "ID", COMMAND_ONLY, help}
#define VISIT {"appointment-uuid", "APPOINTMENT_UUID", SUBJECT | NEEDED, "The visit"}
/* clang-format on */

typedef enum {
    CHANGES_ROWS,
    CHANGES_TENANTS, /* the settings of the Act's tenant_ids, or else of its subject or tenant */
    CHANGES_CENTRE,  /* providers, programmes or trials */
} Changes;

/* A table of these ends with an empty one. */
typedef struct {
    const char *name; /* of its command, and in the audit list */
    Role role;
    Scope scope;
    Changes changes;
    const char *summary;
    const char *example; /* Without one it has no command. */
    const char *route;   /* Without one the API does not offer it. */
    /* If a request has that member, and it is false, the route does the opposite action. */
    const char *unless;
    const char *opposite;
    const Parameter *parameters;
    const Setting *settings; /* Their keys are flags too. */
    const char *columns;     /* of the rows that it gives, for a command's table */
    void (*print_more_help)(void);

    /* The steps, in order. Any of them may be missing. Only `run` is in a transaction. */
    ActionStep *preview; /* says what would happen, and changes nothing */
    ActionStep *prepare; /* deals with other servers, once the person has agreed */
    ActionStep *run;     /* is committed with the audit entry, and repeated after a deadlock */
    ActionStep *finish;  /* does long work in transactions of its own, and says the outcome */
} Action;

/* Every Action, borrowed. */
GPtrArray *actions_all(void);
const Action *action_named(const char *name);

/* One person doing one action. */
struct Act {
    /* The front end gives these. */
    const Action *action;
    Store *store;
    const Args *args;
    const Access *access; /* NULL on the command line, where nothing is hidden */
    const char *tenant_id;
    bool is_dry_run;
    Id confirmation; /* of a preview that the person has agreed to; or empty */
    bool (*ask)(const Args *args, const char *question, GError **error); /* NULL goes ahead */
    FILE *lines;  /* where act_say() writes; or NULL */
    Json *answer; /* for the API */
    RowSink rows;

    /* The steps may read these. */
    GPtrArray *subjects;
    const char *subject; /* the first of them, or NULL */
    Hidden *hidden;

    /* The steps may set these. */
    GPtrArray *tenant_ids;
    void *plan;           /* by act_plan() */
    bool is_plan_binding; /* Later steps leave alone whatever differs from the plan, so a command
                           * needs no second preview. */
    bool is_idle;         /* There is nothing to do, and so nothing for the audit list. */

    struct ActState *state;
};

/*
 * Once a person has agreed to a preview, the preview is made again. The action goes ahead only if
 * that is the same. Otherwise they are asked again, or without `ask` it fails with ERROR_STALE.
 */
MUST_USE bool act_perform(Act *act, GError **error);

/* A line for whoever typed the command. It is shown once the step is over. */
void act_say(Act *act, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Adds to what the person agrees to something that the preview does not spell out, like an id. */
void act_covers(Act *act, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* The person agrees to what the preview has said or covered so far. NULL asks nothing. */
void act_ask(Act *act, const char *question);
/* Gives the audit list an entry, in place of the usual one with the tenant and the subjects. */
void act_audit(Act *act, const char *subject, const char *detail);
/* Keeps what one step has found for the next ones, and frees what was kept before. */
void *act_plan(Act *act, void *plan, GDestroyNotify free_plan);

const char *act_text(const Act *act, const char *parameter);
bool act_is(const Act *act, const char *parameter);
/* Applies the flags that are its keys. A file that one names is read only the first time. */
MUST_USE bool act_apply_settings(Act *act, Settings *settings, GError **error);
/* It lasts until the next transaction. */
const Tenant *act_tenant(const Act *act, GError **error);
/* The visit whose uuid is the subject. */
NamedVisit act_visit(const Act *act);
/* For `finish`. A command waits until visits are planned again, and a request leaves that to the
 * scheduler. NULL is for every tenant. */
MUST_USE bool act_replan(Act *act, const char *tenant_id, GError **error);

typedef struct {
    int64_t done;
    int64_t refused;
} BatchCounts;

typedef bool BatchWork(Store *store, const Act *act, const GPtrArray *batch, BatchCounts *counts,
                       GError **error);
/* For `finish`. It does the work for so many items a transaction, and adds up the counts. */
MUST_USE bool act_in_batches(Act *act, const GPtrArray *items, guint size, BatchWork *work,
                             BatchCounts *total, GError **error);
