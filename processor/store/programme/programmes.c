#include "processor/store/programme/programmes.h"

#include "common/base/text.h"
#include "processor/rules/tenant/tenant.h"
#include "processor/store/database/journalled_rows.h"
#include "processor/store/database/lookup_key.h"
#include "processor/store/database/read_back.h"
#include "processor/store/programme/trials.h"

bool programmes_load(Store *store, GError **error)
{
    g_hash_table_remove_all(store->programmes);
    g_autoptr(SqlRows) rows =
        sql_query(store->sql, "SELECT name, settings FROM programme", NULL, error);
    while (rows != NULL && sql_next(rows)) {
        Programme *programme = programme_new(sql_take_text(rows));
        g_autoptr(GBytes) settings = sql_take_bytes(rows);
        g_autoptr(GError) problem = NULL;
        if (!settings_import(programme->settings, settings, &problem))
            programme->problem = text_printable(problem->message);
        g_hash_table_replace(store->programmes, programme->name, programme);
    }
    return rows != NULL && trials_load(store, error);
}

const Programme *programmes_find(const Store *store, const char *name, GError **error)
{
    g_autofree char *lower = g_ascii_strdown(name, -1);
    const Programme *programme = g_hash_table_lookup(store->programmes, lower);
    if (programme == NULL)
        error_set(error, ERROR_MISSING,
                  "unknown programme %s; see `clinicwire programme list`, or add it first", name);
    return programme;
}

static bool has_it_as_arm(const Tenant *tenant, const char *name)
{
    for (guint i = 0; i < tenant->programmes->len; i++) {
        const Trial *trial = programme_running_trial(
            g_array_index(tenant->programmes, TenantProgramme, i).programme);
        if (trial != NULL && trial_names_programme(trial, name))
            return true;
    }
    return false;
}

static void add_users(GPtrArray *users, GHashTable *tenants, const char *name)
{
    g_autoptr(GPtrArray) ids = text_sorted_keys(tenants);
    for (guint i = 0; i < ids->len; i++) {
        const Tenant *tenant = g_hash_table_lookup(tenants, ids->pdata[i]);
        if (mapping_names_programme(tenant->mappings, name) || has_it_as_arm(tenant, name))
            g_ptr_array_add(users, tenant->id);
    }
}

GPtrArray *programmes_users(const Store *store, const char *name)
{
    GPtrArray *users = g_ptr_array_new();
    add_users(users, store->set_aside, name);
    add_users(users, store->tenants, name);
    return users;
}

const char *programmes_name_of_key(const Store *store, const char *tenant_id, int64_t key)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, store->programmes);
    for (void *name = NULL; key != 0 && g_hash_table_iter_next(&each, &name, NULL);)
        if (lookup_key_of_programme(store, tenant_id, name) == key)
            return name;
    return NULL;
}

const char *programmes_using_provider(const Store *store, const char *provider)
{
    g_autoptr(GPtrArray) names = text_sorted_keys(store->programmes);
    for (guint i = 0; i < names->len; i++) {
        const Programme *programme = g_hash_table_lookup(store->programmes, names->pdata[i]);
        if (message_rules_name_provider(&programme->rules, provider))
            return programme->name;
    }
    return NULL;
}

bool programmes_save(Store *store, const Programme *programme, GError **error)
{
    g_autofree char *settings = settings_export(programme->settings);
    return sql_run(store->sql, "REPLACE INTO programme (name, settings) VALUES (?, ?)",
                   VALUES(as_text(programme->name), as_text(settings)), error) &&
           read_back_settings(store->sql, "SELECT settings FROM programme WHERE name = ?",
                              programme->name, programme->settings, error) &&
           journal_rows(store, "programme", "name = ?", as_text(programme->name), error);
}

bool programmes_remove(Store *store, const char *name, GError **error)
{
    return journal_delete_rows(store, "programme", "name = ?", as_text(name), error);
}
