#include "processor/store/programme/services.h"

#include "common/base/text.h"
#include "processor/rules/appointment/appointment.h"

#include <inttypes.h>

#define LONGEST_NAME 1000

int64_t services_key(const Store *store, const char *tenant_id, const char *uuid, const char *name)
{
    g_autoptr(Service) service = service_new(uuid, name, false);
    g_autofree char *identity = service_identity(service);
    return vault_key(&store->vault, "service", tenant_id, identity);
}

static bool add(Store *store, const char *key, const SeenService *service, GError **error)
{
    const Tenant *tenant = service->tenant;
    g_autofree char *uuid = text_shortened(service->facts->service_uuid, UUID_LIMIT);
    g_autofree char *name = text_shortened(service->facts->service, LONGEST_NAME);
    g_autoptr(GBytes) sealed =
        vault_seal_fields(&store->vault, "service", tenant->id,
                          FIELDS({"uuid", as_text(uuid)}, {"name", as_text(name)}));
    return sql_run(
        store->sql,
        "INSERT IGNORE INTO service (service_key, tenant_id, sealed_names, is_new)"
        " VALUES (?, ?, ?, ?)",
        VALUES(as_text(key), as_text(tenant->id), as_bytes(sealed),
               as_bool(service->is_news && uuid == NULL && tenant_has_guarded_programme(tenant))),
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
    for (guint i = 0; i < services->len; i++) {
        SeenService *each = &g_array_index(services, SeenService, i);
        int64_t number =
            services_key(store, each->tenant->id, each->facts->service_uuid, each->facts->service);
        g_autofree char *key = g_strdup_printf("%" PRId64, number);
        if (number == 0 || g_hash_table_contains(by_key, key))
            continue;
        g_hash_table_insert(by_key, key, each);
        g_ptr_array_add(keys, g_steal_pointer(&key));
    }
    if (keys->len == 0)
        return true;
    g_autoptr(GPtrArray) known =
        sql_query_texts(store->sql, "SELECT service_key FROM service WHERE service_key IN (?)",
                        VALUES(as_texts(keys)), error);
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
    g_autoptr(SqlRows) rows = sql_query(
        store->sql,
        "SELECT sealed_names, is_new FROM service WHERE tenant_id = ? ORDER BY number DESC",
        VALUES(as_text(tenant_id)), error);
    if (rows == NULL)
        return NULL;
    GPtrArray *services = g_ptr_array_new_with_free_func((GDestroyNotify)service_free);
    while (sql_next(rows)) {
        g_autoptr(GBytes) sealed = sql_take_bytes(rows);
        g_autoptr(Json) names = vault_open_json(&store->vault, "service", tenant_id, sealed, NULL);
        if (names != NULL)
            g_ptr_array_add(services, service_new(json_string(json_member(names, "uuid")),
                                                  json_string(json_member(names, "name")),
                                                  sql_take_bool(rows)));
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

GPtrArray *services_tenants_with_new(Store *store, GError **error)
{
    return sql_query_texts(store->sql, "SELECT DISTINCT tenant_id FROM service WHERE is_new = 1",
                           NULL, error);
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
