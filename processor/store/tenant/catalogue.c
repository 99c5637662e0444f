#include "processor/store/tenant/catalogue.h"

#include "common/base/text.h"
#include "processor/rules/site/site_terms.h"
#include "processor/store/database/journalled_rows.h"
#include "processor/store/database/read_back.h"
#include "processor/store/hold/inbound_progress.h"
#include "processor/store/programme/programmes.h"

static void stored_provider_free(void *data)
{
    StoredProvider *provider = data;
    g_free(provider->name);
    g_free(provider->type);
    g_free(provider->sender);
    g_bytes_unref(provider->settings);
    g_free(provider);
}

void catalogue_init(Store *store)
{
    store->tenants =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)tenant_free);
    store->set_aside =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)tenant_free);
    store->looked_up = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    store->set_aside_ids = g_ptr_array_new();
    store->providers = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, stored_provider_free);
    store->programmes =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)programme_free);
}

static void take_provider(Store *store, SqlRows *rows)
{
    StoredProvider *provider = g_new0(StoredProvider, 1);
    provider->name = g_strdup(sql_take_text(rows));
    provider->type = g_strdup(sql_take_text(rows));
    provider->channel = (Channel)sql_take_int(rows);
    provider->idempotent = sql_take_bool(rows);
    provider->takes_replies = sql_take_bool(rows);
    provider->sender = g_strdup(sql_take_text(rows));
    g_hash_table_replace(store->providers, provider->name, provider);
    g_autoptr(GBytes) sealed = sql_take_bytes(rows);
    provider->settings = vault_open(&store->vault, "settings", provider->name, sealed, NULL);
}

static GBytes *seal_credentials(const Store *store, const char *id, const Credentials *credentials)
{
    g_autoptr(GPtrArray) keys = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < credentials->keys->len; i++)
        g_ptr_array_add(keys, key_format(&g_array_index(credentials->keys, Key, i)));
    return vault_seal_fields(&store->vault, "credentials", id,
                             FIELDS({"password", as_text(credentials->password)},
                                    {"nextPassword", as_text(credentials->next_password)},
                                    {"keys", as_texts(keys)},
                                    {"configId", as_text(credentials->config_id.text)}));
}

static bool open_credentials(const Store *store, Tenant *tenant, GBytes *sealed, GError **error)
{
    Credentials *credentials = &tenant->credentials;
    g_autoptr(Json) object =
        vault_open_json(&store->vault, "credentials", tenant->id, sealed, error);
    if (object == NULL)
        return false;
    credentials->password = g_strdup(json_string(json_member(object, "password")));
    credentials->next_password = g_strdup(json_string(json_member(object, "nextPassword")));
    credentials->config_id = id_from_text(json_string(json_member(object, "configId")));
    const Json *keys = json_member(object, "keys");
    for (size_t i = 0; i < json_length(keys); i++) {
        Key key;
        if (!key_parse(json_string(json_item(keys, i)), &key, error))
            return false;
        g_array_append_val(credentials->keys, key);
    }
    return true;
}

static void set_aside(Store *store, Tenant *tenant, const GError *problem)
{
    tenant->problem = text_printable(problem->message);
    g_hash_table_replace(store->set_aside, tenant->id, tenant);
    if (store->dependency != NULL)
        LOG_WARNING("tenant.set_aside", {"tenant", as_text(tenant->id)},
                    {"problem", as_text(tenant->problem)});
}

static void take_tenant(Store *store, SqlRows *rows)
{
    Tenant *tenant = tenant_new(sql_take_text(rows));
    g_autoptr(GBytes) settings = sql_take_bytes(rows);
    g_autoptr(GBytes) credentials = sql_take_bytes(rows);
    tenant->provisioned = sql_take_bool(rows);
    tenant->removing = sql_take_bool(rows);
    tenant->follow_up_since = sql_take_int(rows);
    tenant->shard = (int)sql_take_int(rows);
    g_autoptr(GError) problem = NULL;
    /* Both are read whatever comes of the other, so that mending keeps all that is sound. */
    bool has_settings = settings_import(tenant->settings, settings, &problem) &&
                        settings_check_required(tenant->settings, &problem) &&
                        tenant_resolve(tenant, store->providers, store->programmes, &problem);
    bool has_credentials =
        open_credentials(store, tenant, credentials, has_settings ? &problem : NULL);
    tenant->paused = tenant->paused || tenant->removing;
    if (has_settings && has_credentials)
        g_hash_table_replace(store->tenants, tenant->id, tenant);
    else
        set_aside(store, tenant, problem);
}

static void take_shards(Store *store, SqlRows *rows)
{
    store->shards = (int)sql_take_int(rows);
}

static bool load_each(Store *store, const char *query, void (*take)(Store *, SqlRows *),
                      GError **error)
{
    g_autoptr(SqlRows) rows = sql_query(store->sql, query, NULL, error);
    while (rows != NULL && sql_next(rows))
        take(store, rows);
    return rows != NULL;
}

bool catalogue_load_tenants(Store *store, const GPtrArray *ids, GError **error)
{
    for (guint i = 0; ids != NULL && i < ids->len; i++) {
        g_hash_table_remove(store->tenants, ids->pdata[i]);
        g_hash_table_remove(store->set_aside, ids->pdata[i]);
    }
    g_autoptr(GString) query = g_string_new("SELECT id, settings, sealed_credentials, provisioned,"
                                            " removing, follow_up_since, shard FROM tenant");
    sql_append_given(store->sql, query, " WHERE id IN (?)", as_texts(ids));
    bool loaded = load_each(store, "SELECT max(id) FROM inbound_progress", take_shards, error) &&
                  load_each(store, query->str, take_tenant, error);
    g_ptr_array_unref(store->set_aside_ids);
    store->set_aside_ids = text_sorted_keys(store->set_aside);
    /* No tenant has the empty id. It is here because SQL has no empty list. */
    g_ptr_array_add(store->set_aside_ids, (char *)"");
    return loaded;
}

bool catalogue_load(Store *store, GError **error)
{
    store->revision = 0;
    store->loads++;
    g_hash_table_remove_all(store->tenants);
    g_hash_table_remove_all(store->providers);
    g_hash_table_remove_all(store->set_aside);
    g_ptr_array_set_size(store->set_aside_ids, 0);
    return load_each(
               store,
               "SELECT name, type, by_email, idempotent, takes_replies, sender, sealed_settings"
               " FROM provider",
               take_provider, error) &&
           programmes_load(store, error) && catalogue_load_tenants(store, NULL, error);
}

/* The transaction may decide by this tenant, so its commit checks that it has not changed. */
static const Tenant *look_up(const Store *store, GHashTable *tenants, const char *id)
{
    const Tenant *tenant = g_hash_table_lookup(tenants, id);
    if (tenant != NULL && !g_hash_table_contains(store->looked_up, id))
        g_hash_table_add(store->looked_up, g_strdup(id));
    return tenant;
}

const Tenant *catalogue_tenant(const Store *store, const char *id, GError **error)
{
    const Tenant *tenant = look_up(store, store->tenants, id);
    const Tenant *set_aside = tenant == NULL ? catalogue_set_aside(store, id) : NULL;
    if (set_aside != NULL)
        error_set(error, ERROR_MISSING, SET_ASIDE_WORDS, id, set_aside->problem);
    else if (tenant == NULL)
        error_set(error, ERROR_MISSING, "unknown tenant %s; see `clinicwire tenant list`", id);
    return tenant;
}

const Tenant *catalogue_set_aside(const Store *store, const char *id)
{
    return look_up(store, store->set_aside, id);
}

const Tenant *catalogue_any_tenant(const Store *store, const char *id, GError **error)
{
    const Tenant *tenant = catalogue_set_aside(store, id);
    return tenant != NULL ? tenant : catalogue_tenant(store, id, error);
}

int catalogue_shard(const Store *store, const char *id)
{
    const Tenant *tenant = catalogue_any_tenant(store, id, NULL);
    return tenant != NULL ? tenant->shard : FIRST_SHARD;
}

GPtrArray *catalogue_all_ids(const Store *store)
{
    GPtrArray *ids = text_sorted_keys(store->set_aside);
    g_ptr_array_extend_and_steal(ids, text_sorted_keys(store->tenants));
    return ids;
}

Value catalogue_set_aside_ids(const Store *store)
{
    return as_texts(store->set_aside_ids);
}

const StoredProvider *catalogue_provider(const Store *store, const char *name, GError **error)
{
    const StoredProvider *provider = g_hash_table_lookup(store->providers, name);
    if (provider == NULL)
        error_set(error, ERROR_MISSING,
                  "unknown provider %s; see `clinicwire provider list`, or add it first", name);
    return provider;
}

GPtrArray *catalogue_users_of(const Store *store, const char *provider)
{
    g_autoptr(GPtrArray) ids = catalogue_all_ids(store);
    GPtrArray *users = g_ptr_array_new();
    for (guint i = 0; i < ids->len; i++) {
        const Tenant *tenant = catalogue_any_tenant(store, ids->pdata[i], NULL);
        if (tenant_uses_provider(tenant, provider))
            g_ptr_array_add(users, tenant->id);
    }
    return users;
}

GPtrArray *catalogue_tenants_of_sender(const Store *store, const char *sender)
{
    GPtrArray *users = g_ptr_array_new();
    GHashTableIter each;
    void *tenant = NULL;
    g_hash_table_iter_init(&each, store->tenants);
    while (g_hash_table_iter_next(&each, NULL, &tenant))
        if (tenant_uses_sender(tenant, sender))
            g_ptr_array_add(users, tenant);
    return users;
}

bool catalogue_check_providers(const Store *store, const MessageRules *rules, GError **error)
{
    for (guint i = 0; i < rules->provider_names->len; i++)
        if (catalogue_provider(store, rules->provider_names->pdata[i], error) == NULL)
            return false;
    return true;
}

bool catalogue_check_names(const Store *store, const Tenant *tenant, GError **error)
{
    for (guint i = 0; i < tenant->mappings->len; i++) {
        const char *name = ((const Mapping *)tenant->mappings->pdata[i])->programme;
        if (!text_equal(name, NO_PROGRAMME) && programmes_find(store, name, error) == NULL)
            return false;
    }
    return catalogue_check_providers(store, &tenant->rules, error) &&
           site_terms_check(tenant, store->programmes, NULL, error);
}

bool catalogue_save_tenant(Store *store, const Tenant *tenant, GError **error)
{
    int64_t shard = FIRST_SHARD;
    const Tenant *stored = catalogue_any_tenant(store, tenant->id, NULL);
    bool replans = stored != NULL && (stored->problem != NULL ||
                                      settings_alter_plans(stored->settings, tenant->settings));
    if (!catalogue_check_names(store, tenant, error) ||
        (stored == NULL && !inbound_progress_deal(store, &shard, error)))
        return false;
    g_autofree char *settings = settings_export(tenant->settings);
    g_autoptr(GBytes) sealed = seal_credentials(store, tenant->id, &tenant->credentials);
    return sql_run(
               store->sql,
               "INSERT INTO tenant (id, settings, sealed_credentials, shard) VALUES (?, ?, ?, ?)"
               " ON DUPLICATE KEY UPDATE replan_after = IF(?, '', replan_after),"
               " settings = VALUES(settings), sealed_credentials = VALUES(sealed_credentials)",
               VALUES(as_text(tenant->id), as_text(settings), as_bytes(sealed), as_int(shard),
                      as_bool(replans)),
               error) &&
           read_back_settings(store->sql, "SELECT settings FROM tenant WHERE id = ?", tenant->id,
                              tenant->settings, error) &&
           journal_rows(store, "tenant", "id = ?", as_text(tenant->id), error);
}

bool catalogue_mark_provisioned(Store *store, const char *tenant_id, GError **error)
{
    return sql_run(store->sql, "UPDATE tenant SET provisioned = 1 WHERE id = ?",
                   VALUES(as_text(tenant_id)), error) &&
           journal_rows(store, "tenant", "id = ?", as_text(tenant_id), error);
}

bool catalogue_save_provider(Store *store, const StoredProvider *provider, GError **error)
{
    g_autoptr(GBytes) sealed =
        vault_seal(&store->vault, "settings", provider->name, provider->settings);
    /* New settings may be the cure, so the next attempt goes without waiting for a probe. */
    return sql_run(store->sql,
                   "INSERT INTO provider (name, type, by_email, idempotent, takes_replies, sender,"
                   " sealed_settings) VALUES (?, ?, ?, ?, ?, ?, ?) ON DUPLICATE KEY UPDATE"
                   " idempotent = VALUES(idempotent), takes_replies = VALUES(takes_replies),"
                   " sender = VALUES(sender), sealed_settings = VALUES(sealed_settings),"
                   " probe_at = NULL",
                   VALUES(as_text(provider->name), as_text(provider->type),
                          as_int(provider->channel), as_bool(provider->idempotent),
                          as_bool(provider->takes_replies), as_text(provider->sender),
                          as_bytes(sealed)),
                   error) &&
           journal_rows(store, "provider", "name = ?", as_text(provider->name), error);
}

bool catalogue_remove_provider(Store *store, const char *name, GError **error)
{
    return journal_delete_rows(store, "provider", "name = ?", as_text(name), error);
}

bool catalogue_lock_replan(Store *store, const char *tenant_id, ReplanPlace *place, GError **error)
{
    *place = (ReplanPlace){0};
    g_autoptr(GString) query =
        g_string_new("SELECT id, replan_after FROM tenant WHERE replan_after IS NOT NULL");
    sql_append_given(store->sql, query, " AND id = ?", as_text(tenant_id));
    sql_append(store->sql, query, " AND id NOT IN (?) LIMIT 1 FOR UPDATE",
               VALUES(catalogue_set_aside_ids(store)));
    g_autoptr(SqlRows) row = sql_query(store->sql, query->str, NULL, error);
    if (row == NULL || !sql_next(row))
        return row != NULL;
    g_strlcpy(place->tenant_id, sql_take_text(row), sizeof place->tenant_id);
    place->after = id_from_text(sql_take_text(row));
    return true;
}

bool catalogue_save_replan(Store *store, const char *tenant_id, const char *after, GError **error)
{
    return sql_run(store->sql, "UPDATE tenant SET replan_after = ? WHERE id = ?",
                   VALUES(as_text(after), as_text(tenant_id)), error);
}

bool catalogue_replan_set_aside(Store *store, GError **error)
{
    return g_hash_table_size(store->set_aside) == 0 ||
           sql_run(store->sql, "UPDATE tenant SET replan_after = '' WHERE id IN (?)",
                   VALUES(catalogue_set_aside_ids(store)), error);
}

bool catalogue_want_replan(Store *store, const GPtrArray *tenant_ids, GError **error)
{
    if (tenant_ids != NULL && tenant_ids->len == 0)
        return true;
    g_autoptr(GString) statement = g_string_new("UPDATE tenant SET replan_after = ''");
    sql_append_given(store->sql, statement, " WHERE id IN (?)", as_texts(tenant_ids));
    return sql_run(store->sql, statement->str, NULL, error);
}

bool catalogue_note_new_ladders(Store *store, const GPtrArray *tenant_ids, GError **error)
{
    return tenant_ids->len == 0 ||
           (sql_run(store->sql, "UPDATE tenant SET follow_up_since = ? WHERE id IN (?)",
                    VALUES(as_time(instant_now()), as_texts(tenant_ids)), error) &&
            journal_rows(store, "tenant", "id IN (?)", as_texts(tenant_ids), error));
}

bool catalogue_restore_credentials(Store *store, const char *tenant_id, GBytes *sealed,
                                   GError **error)
{
    return sql_run(store->sql, "UPDATE tenant SET sealed_credentials = ? WHERE id = ?",
                   VALUES(as_bytes(sealed), as_text(tenant_id)), error);
}

bool catalogue_check_group(const Store *store, const char *group, GError **error)
{
    g_autoptr(GPtrArray) ids = catalogue_all_ids(store);
    for (guint i = 0; i < ids->len; i++)
        if (text_list_has(catalogue_any_tenant(store, ids->pdata[i], NULL)->groups, group))
            return true;
    return fail(error, ERROR_MISSING,
                "no tenant is in the group %s; `clinicwire tenant list` shows the groups", group);
}

GPtrArray *catalogue_ids_covered(const Store *store, const Access *access)
{
    GPtrArray *covered = g_ptr_array_new();
    bool is_by_name = access->role != ROLE_OPERATOR && access->groups == NULL;
    g_autoptr(GPtrArray) ids =
        is_by_name ? text_split_list(access->tenants) : catalogue_all_ids(store);
    for (guint i = 0; i < ids->len; i++) {
        const Tenant *tenant = catalogue_any_tenant(store, ids->pdata[i], NULL);
        if (tenant != NULL && access_covers(access, tenant))
            g_ptr_array_add(covered, tenant->id);
    }
    return covered;
}
