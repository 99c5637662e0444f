#include "processor/actions/action.h"

#include "common/cli/listing.h"
#include "processor/store/access/audit.h"
#include "processor/store/tenant/catalogue.h"
#include "processor/transactions/plan/replan.h"

/* Of the subjects, in the usual entry. */
#define MOST_AUDITED 100

typedef struct ActState {
    GString *said;
    GChecksum *terms; /* what the preview asks the person to agree to */
    bool are_terms_whole;
    char *question;
    GPtrArray *entries; /* for the audit list: a subject and a detail each */
    GHashTable *files;  /* what the files of settings held, by key */
    GDestroyNotify free_plan;
} ActState;

void act_say(Act *act, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    g_autofree char *line = g_strdup_vprintf(format, values);
    va_end(values);
    g_autofree char *printable = text_printable(line);
    g_string_append_printf(act->state->said, "%s\n", printable);
    act_covers(act, "%s", line);
}

void act_covers(Act *act, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    g_autofree char *term = g_strdup_vprintf(format, values);
    va_end(values);
    if (!act->state->are_terms_whole)
        g_checksum_update(act->state->terms, (const guchar *)term, (gssize)strlen(term) + 1);
}

void act_ask(Act *act, const char *question)
{
    act->state->are_terms_whole = true;
    text_replace(&act->state->question, question);
}

void act_audit(Act *act, const char *subject, const char *detail)
{
    g_ptr_array_add(act->state->entries, g_strdup(subject));
    g_ptr_array_add(act->state->entries, g_strdup(detail));
}

void *act_plan(Act *act, void *plan, GDestroyNotify free_plan)
{
    if (act->plan != NULL)
        act->state->free_plan(act->plan);
    act->state->free_plan = free_plan;
    return act->plan = plan;
}

const char *act_text(const Act *act, const char *parameter)
{
    return args_flag(act->args, parameter);
}

bool act_is(const Act *act, const char *parameter)
{
    return args_switch(act->args, parameter);
}

bool act_apply_settings(Act *act, Settings *settings, GError **error)
{
    return args_apply_flags_again(act->args, settings, act->state->files, error);
}

const Tenant *act_tenant(const Act *act, GError **error)
{
    return catalogue_tenant(act->store, act->tenant_id, error);
}

NamedVisit act_visit(const Act *act)
{
    return (NamedVisit){act->tenant_id, act->subject, act->hidden};
}

bool act_replan(Act *act, const char *tenant_id, GError **error)
{
    Progress progress = {.more = act->access == NULL};
    for (int64_t done = 0; progress.more; done += progress.count) {
        if (!STORE_TRANSACT(act->store, error, replan_batch, tenant_id, &progress))
            return fail_advising(error, "the change is saved, and the scheduler will apply it");
        progress_show("Appointments planned again", done + progress.count, 0);
    }
    progress_end();
    return true;
}

static bool do_batch(Store *store, BatchWork *work, const Act *act, const GPtrArray *batch,
                     BatchCounts *counts, GError **error)
{
    *counts = (BatchCounts){0};
    return work(store, act, batch, counts, error);
}

bool act_in_batches(Act *act, const GPtrArray *items, guint size, BatchWork *work,
                    BatchCounts *total, GError **error)
{
    for (guint start = 0; start < items->len; start += size) {
        g_autoptr(GPtrArray) batch = text_slice(items, start, size);
        BatchCounts counts = {0};
        progress_show("Done", start, items->len);
        if (!STORE_TRANSACT(act->store, error, do_batch, work, act, batch, &counts))
            return fail_advising(error, "some of it may be done; look, and run this again");
        *total = (BatchCounts){total->done + counts.done, total->refused + counts.refused};
    }
    progress_end();
    return true;
}

static bool check_parameters(Act *act, GError **error)
{
    for (const Parameter *each = act->action->parameters; each->name != NULL; each++)
        if ((each->traits & NEEDED) != 0 && (each->traits & SUBJECT) == 0 &&
            args_required_flag(act->args, each->name, error) == NULL)
            return false;
    return act->action->scope != SCOPE_ONE || act->tenant_id != NULL ||
           args_required_flag(act->args, "tenant", error) != NULL;
}

/* What is hidden is worked out each time that the tenants have been read. */
static bool hide(Store *store, Act *act, GError **error)
{
    g_clear_pointer(&act->hidden, hidden_free);
    if (act->access == NULL || act->access->role == ROLE_OPERATOR || act->tenant_id == NULL)
        return true;
    const Tenant *tenant = act_tenant(act, error);
    act->hidden = tenant != NULL ? hidden_new(store, tenant, act->access->programmes) : NULL;
    return tenant != NULL;
}

static void show(Act *act)
{
    if (act->lines != NULL)
        (void)fputs(act->state->said->str, act->lines);
    g_string_truncate(act->state->said, 0);
}

/* A confirmation is good only for the request that it was given for. */
static void cover_request(Act *act)
{
    g_autofree char *subjects = text_join(act->subjects, ",");
    act_covers(act, "%s %s %s", act->action->name, act->tenant_id != NULL ? act->tenant_id : "",
               subjects);
    for (const Parameter *each = act->action->parameters; each->name != NULL; each++) {
        g_autofree char *values = g_strjoinv(",", (char **)args_flag_values(act->args, each->name));
        act_covers(act, "%d %s", act_is(act, each->name), values);
    }
}

static bool preview(Act *act, Id *terms, GError **error)
{
    ActState *state = act->state;
    g_checksum_reset(state->terms);
    act_ask(act, NULL);
    state->are_terms_whole = false;
    cover_request(act);
    act->is_idle = false;
    g_clear_pointer(&act->tenant_ids, g_ptr_array_unref);
    if (!STORE_READ(act->store, error, hide, act) || !act->action->preview(act, error))
        return false;
    state->are_terms_whole = true;
    g_strlcpy(terms->text, g_checksum_get_string(state->terms), sizeof terms->text);
    json_put(act->answer, "confirmation", as_text(terms->text));
    return true;
}

static bool reach_agreement(Act *act, GError **error)
{
    for (Id terms; preview(act, &terms, error); act->confirmation = terms) {
        if (text_equal(terms.text, act->confirmation.text)) {
            g_string_truncate(act->state->said, 0);
            return true;
        }
        bool is_stale = act->confirmation.text[0] != '\0' && !act->is_dry_run;
        if (is_stale && act->ask == NULL)
            return fail(error, ERROR_STALE,
                        "that has changed since its preview, so nothing was done; look again");
        if (is_stale)
            g_string_prepend(act->state->said, "That has changed since you were asked.\n");
        show(act);
        const char *question =
            is_stale && act->state->question == NULL ? "Go ahead?" : act->state->question;
        if (question == NULL || act->ask == NULL || act->is_dry_run || act->is_idle)
            return true;
        if (!act->ask(act->args, question, error))
            return false;
        if (act->is_plan_binding)
            return true;
    }
    return false;
}

static bool run_and_audit(Store *store, Act *act, GError **error)
{
    GPtrArray *entries = act->state->entries;
    g_ptr_array_set_size(entries, 0);
    g_string_truncate(act->state->said, 0);
    if (!hide(store, act, error) || (act->action->run != NULL && !act->action->run(act, error)))
        return false;
    g_autoptr(GPtrArray) first = text_slice(act->subjects, 0, MOST_AUDITED);
    g_autofree char *subjects = text_join(first, ",");
    if (entries->len == 0 && !act->is_idle)
        act_audit(act, act->tenant_id, text_or_null(subjects));
    for (guint i = 0; i < entries->len; i += 2)
        if (!audit_add(store, act->action->name, entries->pdata[i], entries->pdata[i + 1], error))
            return false;
    return true;
}

static bool commit(Act *act, GError **error)
{
    if (act->tenant_ids == NULL)
        act->tenant_ids = text_split_list(act->subject != NULL ? act->subject : act->tenant_id);
    if (act->action->changes == CHANGES_CENTRE)
        return STORE_RECONFIGURE(act->store, error, run_and_audit, act);
    if (act->action->changes == CHANGES_TENANTS && act->tenant_ids->len > 0)
        return STORE_RECONFIGURE_TENANTS(act->store, act->tenant_ids, error, run_and_audit, act);
    return STORE_TRANSACT(act->store, error, run_and_audit, act);
}

/* What the step said is shown even if it fails, since nothing that it did is undone. */
static bool take_step(Act *act, ActionStep *step, GError **error)
{
    bool done = step == NULL || step(act, error);
    show(act);
    return done;
}

static bool take_steps(Act *act, GError **error)
{
    const Action *action = act->action;
    if (!check_parameters(act, error) || (action->preview != NULL && !reach_agreement(act, error)))
        return false;
    return act->is_dry_run || act->is_idle ||
           (take_step(act, action->prepare, error) && commit(act, error) &&
            take_step(act, action->finish, error));
}

bool act_perform(Act *act, GError **error)
{
    g_autoptr(GString) said = g_string_new(NULL);
    g_autoptr(GChecksum) terms = g_checksum_new(G_CHECKSUM_SHA256);
    g_autoptr(GPtrArray) entries = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) files = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    g_autoptr(GPtrArray) subjects = g_ptr_array_new();
    for (int i = 0; args_at(act->args, i) != NULL; i++)
        g_ptr_array_add(subjects, (char *)args_at(act->args, i));
    ActState state = {said, terms, true, .entries = entries, .files = files, .free_plan = g_free};
    act->state = &state;
    act->subjects = subjects;
    act->subject = args_at(act->args, 0);
    bool done = take_steps(act, error);
    act_plan(act, NULL, NULL);
    g_free(state.question);
    g_clear_pointer(&act->hidden, hidden_free);
    g_clear_pointer(&act->tenant_ids, g_ptr_array_unref);
    act->state = NULL;
    act->subjects = NULL;
    return done;
}
