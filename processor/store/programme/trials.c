#include "processor/store/programme/trials.h"

#include "processor/store/database/journalled_rows.h"

GArray *trials_read(Store *store, GError **error)
{
    g_autoptr(SqlRows) rows = sql_query(
        store->sql,
        "SELECT name, programme, size, started_at, stopped_at, arms FROM trial ORDER BY started_at",
        NULL, error);
    g_autoptr(GArray) trials = g_array_new(FALSE, FALSE, sizeof(Trial));
    while (rows != NULL && sql_next(rows)) {
        Trial trial = {0};
        g_strlcpy(trial.name, sql_take_text(rows), sizeof trial.name);
        g_strlcpy(trial.programme, sql_take_text(rows), sizeof trial.programme);
        trial.size = sql_take_int(rows);
        trial.started_at = sql_take_int(rows);
        trial.stopped_at = sql_take_int(rows);
        /* One that cannot be read assigns nobody, so its patients have their programme's rules. */
        if (trial_parse_arms(&trial, sql_take_text(rows), NULL))
            g_array_append_val(trials, trial);
    }
    return rows != NULL ? g_steal_pointer(&trials) : NULL;
}

bool trials_find(Store *store, const char *name, Trial *trial, GError **error)
{
    g_autoptr(GArray) trials = trials_read(store, error);
    if (trials == NULL)
        return false;
    for (guint i = 0; i < trials->len; i++) {
        if (g_ascii_strcasecmp(g_array_index(trials, Trial, i).name, name) != 0)
            continue;
        *trial = g_array_index(trials, Trial, i);
        return true;
    }
    return fail(error, ERROR_MISSING, "there is no such trial; see `clinicwire trial list`");
}

bool trials_load(Store *store, GError **error)
{
    g_autoptr(GArray) trials = trials_read(store, error);
    for (guint i = 0; trials != NULL && i < trials->len; i++) {
        const Trial *trial = &g_array_index(trials, Trial, i);
        Programme *programme = g_hash_table_lookup(store->programmes, trial->programme);
        if (programme != NULL)
            g_ptr_array_add(programme->trials, g_memdup2(trial, sizeof *trial));
    }
    return trials != NULL;
}

bool trials_save(Store *store, const Trial *trial, GError **error)
{
    g_autofree char *arms = trial_format_arms(trial);
    return sql_run(store->sql,
                   "REPLACE INTO trial (name, programme, arms, size, started_at, stopped_at) "
                   "VALUES (?, ?, ?, ?, ?, ?)",
                   VALUES(as_text(trial->name), as_text(trial->programme), as_text(arms),
                          as_int(trial->size), as_time(trial->started_at),
                          as_time(trial->stopped_at)),
                   error) &&
           journal_rows(store, "trial", "name = ?", as_text(trial->name), error);
}

const Trial *trials_using(const Store *store, const char *programme)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, store->programmes);
    for (void *base = NULL; g_hash_table_iter_next(&each, NULL, &base);) {
        const Trial *trial = programme_running_trial(base);
        if (trial != NULL && trial_names_programme(trial, programme))
            return trial;
    }
    return NULL;
}

int64_t trials_arm_key(const Store *store, const Trial *trial, int arm)
{
    return trial != NULL ? vault_key(&store->vault, "arm", trial->name, trial->arms[arm].programme)
                         : 0;
}
