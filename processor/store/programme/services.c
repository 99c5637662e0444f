#include "processor/store/programme/services.h"

#include "common/base/text.h"
#include "processor/rules/appointment/appointment.h"
#include "processor/store/tenant/catalogue.h"

#include <inttypes.h>

#define LONGEST_NAME 1000

int64_t services_key(const Store *store, const char *tenant_id, const char *uuid, const char *name)
{
    g_autoptr(Service) service = service_new(uuid, name, false);
    g_autofree char *identity = service_identity(service);
    return vault_key(&store->vault, "service", tenant_id, identity);
}

static bool insert(Store *store, const char *tenant_id, Value key, const Service *service,
                   GError **error)
{
    g_autoptr(GBytes) sealed = vault_seal_fields(
        &store->vault, "service", tenant_id,
        FIELDS({"uuid", as_text(service->uuid)}, {"name", as_text(service->name)}));
    return sql_run(store->sql,
                   "INSERT INTO service (service_key, tenant_id, sealed_names, is_new, is_assumed,"
                   " is_return_date, needs_review) VALUES (?, ?, ?, ?, ?, ?, ?) ON DUPLICATE KEY"
                   " UPDATE is_return_date = is_return_date OR VALUES(is_return_date)",
                   VALUES(key, as_text(tenant_id), as_bytes(sealed), as_bool(service->is_new),
                          as_bool(service->is_assumed), as_bool(service->is_return_date),
                          as_bool(service->is_new || service->is_assumed)),
                   error);
}

static bool add(Store *store, const char *key, const SeenService *seen, GError **error)
{
    const Tenant *tenant = seen->tenant;
    g_autofree char *uuid = text_shortened(seen->facts->service_uuid, UUID_LIMIT);
    g_autofree char *name = text_shortened(seen->facts->service, LONGEST_NAME);
    bool is_new = seen->is_news && uuid == NULL && tenant_has_guarded_programme(tenant);
    return insert(store, tenant->id, as_text(key),
                  &(Service){.uuid = uuid,
                             .name = name,
                             .is_new = is_new,
                             .is_return_date = facts_kind_is(seen->facts, RETURN_DATE)},
                  error);
}

static bool add_within_limit(Store *store, const char *key, const SeenService *service,
                             GPtrArray *remapped, GError **error)
{
    char *tenant_id = service->tenant->id;
    int64_t count = 0;
    if (!sql_query_int(store->sql, "SELECT count(*) FROM service WHERE tenant_id = ?",
                       VALUES(as_text(tenant_id)), &count, error))
        return false;
    if (count >= SERVICE_LIMIT)
        return true;
    if (service->tenant->mappings->len > 0)
        g_ptr_array_add(remapped, tenant_id);
    return add(store, key, service, error);
}

bool services_note(Store *store, const GArray *services, GPtrArray *remapped, GError **error)
{
    g_autoptr(GHashTable) by_key = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) keys = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) of_return_dates = g_ptr_array_new();
    for (guint i = 0; i < services->len; i++) {
        SeenService *each = &g_array_index(services, SeenService, i);
        int64_t number =
            services_key(store, each->tenant->id, each->facts->service_uuid, each->facts->service);
        g_autofree char *key = g_strdup_printf("%" PRId64, number);
        const SeenService *same = g_hash_table_lookup(by_key, key);
        bool is_return_date = facts_kind_is(each->facts, RETURN_DATE);
        if (number == 0 ||
            (same != NULL && (!is_return_date || facts_kind_is(same->facts, RETURN_DATE))))
            continue;
        g_hash_table_insert(by_key, key, each);
        if (is_return_date)
            g_ptr_array_add(of_return_dates, key);
        g_ptr_array_add(keys, g_steal_pointer(&key));
    }
    if (keys->len == 0)
        return true;
    g_autoptr(GPtrArray) known =
        sql_query_texts(store->sql,
                        "SELECT service_key FROM service WHERE service_key IN (?)"
                        " AND (is_return_date OR NOT COALESCE(service_key IN (?), 0))",
                        VALUES(as_texts(keys), as_texts(of_return_dates)), error);
    for (guint i = 0; known != NULL && i < keys->len; i++) {
        const char *key = keys->pdata[i];
        if (!g_ptr_array_find_with_equal_func(known, key, g_str_equal, NULL) &&
            !add_within_limit(store, key, g_hash_table_lookup(by_key, key), remapped, error))
            return false;
    }
    return known != NULL;
}

GPtrArray *services_read(Store *store, const char *tenant_id, GError **error)
{
    g_autoptr(SqlRows) rows =
        sql_query(store->sql,
                  "SELECT sealed_names, is_new, is_assumed, is_return_date FROM service"
                  " WHERE tenant_id = ? ORDER BY number DESC",
                  VALUES(as_text(tenant_id)), error);
    if (rows == NULL)
        return NULL;
    GPtrArray *services = g_ptr_array_new_with_free_func((GDestroyNotify)service_free);
    while (sql_next(rows)) {
        g_autoptr(GBytes) sealed = sql_take_bytes(rows);
        g_autoptr(Json) names = vault_open_json(&store->vault, "service", tenant_id, sealed, NULL);
        if (names == NULL)
            continue;
        Service *service =
            service_new(json_string(json_member(names, "uuid")),
                        json_string(json_member(names, "name")), sql_take_bool(rows));
        service->is_assumed = sql_take_bool(rows);
        service->is_return_date = sql_take_bool(rows);
        g_ptr_array_add(services, service);
    }
    return services;
}

bool services_place(Store *store, const GPtrArray *appointments, GError **error)
{
    g_autoptr(GHashTable) by_tenant =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < appointments->len; i++) {
        Appointment *appointment = appointments->pdata[i];
        const Tenant *tenant = appointment->tenant;
        if (tenant->mappings->len == 0)
            continue;
        GPtrArray *seen = g_hash_table_lookup(by_tenant, tenant);
        if (seen == NULL) {
            seen = services_read(store, tenant->id, error);
            if (seen == NULL)
                return false;
            g_hash_table_insert(by_tenant, (Tenant *)tenant, seen);
        }
        appointment_place(appointment, seen);
    }
    return true;
}

bool services_review(Store *store, const Tenant *tenant, GError **error)
{
    g_autoptr(GPtrArray) seen = tenant_has_guarded_programme(tenant)
                                    ? services_read(store, tenant->id, error)
                                    : g_ptr_array_new();
    if (seen == NULL)
        return false;
    bool is_needed = service_needs_review(tenant, seen);
    return sql_run(store->sql,
                   "UPDATE service SET needs_review = ? WHERE needs_review = ? AND tenant_id = ?",
                   VALUES(as_bool(is_needed), as_bool(!is_needed), as_text(tenant->id)), error);
}

GPtrArray *services_tenants_to_review(Store *store, GError **error)
{
    return sql_query_texts(
        store->sql, "SELECT DISTINCT tenant_id FROM service WHERE needs_review = 1", NULL, error);
}

static bool assume_unmatched(Store *store, const Tenant *tenant, GError **error)
{
    g_autoptr(GPtrArray) seen = services_read(store, tenant->id, error);
    for (guint i = 0; seen != NULL && i < tenant->mappings->len; i++) {
        const Mapping *mapping = tenant->mappings->pdata[i];
        int64_t key = vault_key(&store->vault, "assumed service", tenant->id, mapping->folded);
        if (service_match(mapping, tenant, seen) == MATCH_DOUBTFUL &&
            !insert(store, tenant->id, as_int(key),
                    &(Service){.name = mapping->service, .is_assumed = true}, error))
            return false;
    }
    return seen != NULL;
}

bool services_assume_old_mappings(Store *store, Id *after G_GNUC_UNUSED, Progress *progress,
                                  GError **error)
{
    g_autoptr(GPtrArray) ids = catalogue_all_ids(store);
    for (guint i = 0; i < ids->len; i++) {
        const Tenant *tenant = catalogue_tenant(store, ids->pdata[i], NULL);
        if (tenant != NULL && !assume_unmatched(store, tenant, error))
            return false;
    }
    progress->count = ids->len;
    return true;
}

GHashTable *services_count_appointments(Store *store, const char *tenant_id, GError **error)
{
    g_autoptr(SqlRows) rows =
        sql_query(store->sql,
                  "SELECT service_key, count(*) FROM appointment FORCE INDEX (by_tenant)"
                  " WHERE tenant_id = ? AND keeping = ? GROUP BY service_key",
                  VALUES(as_text(tenant_id), as_int(RETAIN_ALL)), error);
    if (rows == NULL)
        return NULL;
    GHashTable *counts = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    while (sql_next(rows)) {
        int64_t key = sql_take_int(rows);
        g_hash_table_insert(counts, g_memdup2(&key, sizeof key),
                            GINT_TO_POINTER(sql_take_int(rows)));
    }
    return counts;
}
