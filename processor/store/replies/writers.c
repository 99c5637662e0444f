#include "processor/store/replies/writers.h"

#include "processor/rules/programme/privacy.h"
#include "processor/store/appointment/appointment_rows.h"
#include "processor/store/database/lookup_key.h"
#include "processor/store/database/records.h"
#include "processor/store/programme/services.h"

typedef struct {
    Id visit_id;
    int64_t addressee;
    bool has_number;
} Link;

static const Column LINK[] = {
    {"id", MEMBER(Link, visit_id), COLUMN_ID},
    {"addressee", MEMBER(Link, addressee), COLUMN_NUMBER},
    {"has_number", MEMBER(Link, has_number), COLUMN_BOOL},
    {0},
};

static void writer_free(void *writer)
{
    g_ptr_array_unref(((Writer *)writer)->person_keys);
    g_free(writer);
}

GPtrArray *writers_new(void)
{
    return g_ptr_array_new_with_free_func(writer_free);
}

Writer *writers_add(GPtrArray *writers, const Store *store, const Appointment *visit)
{
    const char *tenant_id = visit->tenant->id;
    Writer *writer = g_new(Writer, 1);
    *writer = (Writer){
        .tenant_id = tenant_id,
        .visit_id = visit->id,
        .addressee = visit->addressees.current,
        .service_key =
            services_key(store, tenant_id, visit->facts.service_uuid, visit->facts.service),
        .programme_key =
            lookup_key_of_programme(store, tenant_id, privacy_filing(visit->placement)),
        .is_private = privacy_applies(visit->tenant, visit->placement),
        .has_number = true,
        .person_keys = g_ptr_array_new_with_free_func(g_free),
    };
    lookup_keys_add_person(writer->person_keys, store, visit);
    g_ptr_array_add(writers, writer);
    return writer;
}

/* The latest visit of each patient in each service. */
static GArray *read_links(Store *store, const GPtrArray *phones, const char *tenant_id,
                          GError **error)
{
    g_autoptr(GPtrArray) phone_keys = lookup_keys_of_phones(store, phones);
    Value keys = as_texts(phone_keys);
    return records_read(
        store->sql, LINK, sizeof(Link),
        "FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY service_key ORDER BY has_number DESC,"
        " start_at DESC) AS in_service FROM (SELECT l.*, service_key, start_at, ROW_NUMBER() OVER"
        " (PARTITION BY tenant_id, service_key, COALESCE(patient_key, identifier_key, a.id)"
        " ORDER BY has_number DESC, start_at DESC) AS of_patient FROM"
        " (SELECT id, addressee, 1 AS has_number FROM appointment WHERE phone_key IN (?)"
        " UNION SELECT id, addressee, 1 FROM appointment WHERE second_phone_key IN (?)"
        " UNION SELECT m.appointment_id, m.addressee, 0 FROM attempt t"
        " STRAIGHT_JOIN message m ON m.id = t.message_id WHERE t.phone_key IN (?)) l"
        " STRAIGHT_JOIN appointment a FORCE INDEX (PRIMARY) ON a.id = l.id"
        " WHERE keeping = ? AND tenant_id = COALESCE(?, tenant_id)) visits"
        " WHERE of_patient = 1) patients WHERE in_service <= ?",
        VALUES(keys, keys, keys, as_int(RETAIN_ALL), as_text(tenant_id),
               as_int(WRITERS_PER_SERVICE)),
        error);
}

GPtrArray *writers_find(Store *store, const GPtrArray *phones, const char *tenant_id,
                        GError **error)
{
    g_autoptr(GArray) links = read_links(store, phones, tenant_id, error);
    if (links == NULL)
        return NULL;
    g_autoptr(GPtrArray) ids = g_ptr_array_new();
    g_autoptr(GHashTable) by_id = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < links->len; i++) {
        Link *link = &g_array_index(links, Link, i);
        g_ptr_array_add(ids, link->visit_id.text);
        g_hash_table_insert(by_id, link->visit_id.text, link);
    }
    g_autoptr(GPtrArray) rows = appointment_rows_read(store, ids, "", error);
    g_autoptr(GPtrArray) visits = g_ptr_array_new();
    for (guint i = 0; rows != NULL && i < rows->len; i++)
        g_ptr_array_add(visits, ((LoadedAppointment *)rows->pdata[i])->appointment);
    if (rows == NULL || !services_place(store, visits, error))
        return NULL;

    GPtrArray *writers = writers_new();
    for (guint i = 0; i < visits->len; i++) {
        const Appointment *visit = visits->pdata[i];
        const Link *link = g_hash_table_lookup(by_id, visit->id.text);
        Writer *writer = writers_add(writers, store, visit);
        writer->has_number = link->has_number;
        if (!addressees_is_same_patient(&visit->addressees, link->addressee))
            g_ptr_array_set_size(writer->person_keys, 0);
    }
    return writers;
}
