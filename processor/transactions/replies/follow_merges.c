#include "processor/transactions/replies/follow_merges.h"

#include "processor/store/contact/phone_replans.h"
#include "processor/store/database/lookup_key.h"
#include "processor/store/replies/opt_out_filings.h"
#include "processor/store/replies/opt_outs.h"
#include "processor/store/replies/writers.h"
#include "processor/transactions/replies/opt_out_change.h"

#include <inttypes.h>

static GPtrArray *numbers_before(Store *store, const Appointment *visit, const char *merged_key,
                                 GError **error)
{
    g_autofree char *own_key = g_strdup_printf(
        "%" PRId64, lookup_key_of_patient(store, visit->tenant->id, visit->facts.patient_uuid));
    g_autoptr(GPtrArray) numbers = opt_out_filings_numbers_of(store, merged_key, error);
    GPtrArray *own = numbers != NULL ? opt_out_filings_numbers_of(store, own_key, error) : NULL;
    if (own != NULL)
        g_ptr_array_extend_and_steal(own, g_steal_pointer(&numbers));
    return own;
}

/* The copy names the number that it came from, so that the two are lifted together. */
static bool pass_on(Store *store, const Appointment *visit, const OptOutRow *row, GError **error)
{
    g_autoptr(GPtrArray) writers = writers_new();
    const Writer *writer = writers_add(writers, store, visit);
    g_autoptr(GPtrArray) service_keys = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(service_keys, g_strdup_printf("%" PRId64, writer->service_key));
    const char *phone = visit->contact.phone.text;
    const JournalEntry entry = {JOURNAL_OPT_OUT,
                                visit->tenant->id,
                                phone,
                                .sender = row->scope.sender,
                                .person_keys = writer->person_keys,
                                .alias_key = row->phone_key,
                                .service_keys = service_keys};
    return opt_out_change_make(store, &entry, error) &&
           phone_replans_request(store, lookup_key_of_phone(store, phone), error);
}

static bool follow_one(Store *store, const Appointment *visit, const char *merged_key,
                       GError **error)
{
    g_autoptr(GPtrArray) numbers = numbers_before(store, visit, merged_key, error);
    g_autoptr(GArray) rows = numbers != NULL ? opt_outs_of_keys(store, numbers, error) : NULL;
    int64_t own_number = lookup_key_of_phone(store, visit->contact.phone.text);
    for (guint i = 0; rows != NULL && i < rows->len; i++) {
        const OptOutRow *row = &g_array_index(rows, OptOutRow, i);
        if (row->phone_key != own_number && opt_out_covers(row->scope, visit->tenant) &&
            !pass_on(store, visit, row, error))
            return false;
    }
    return rows != NULL;
}

bool follow_merges(Store *store, const GPtrArray *appointments, GError **error)
{
    g_autoptr(GPtrArray) keys = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) owners = g_ptr_array_new();
    g_autoptr(GPtrArray) tenant_ids = g_ptr_array_new();
    for (guint i = 0; i < appointments->len; i++) {
        Appointment *visit = appointments->pdata[i];
        if (visit->changed && visit->contact.phone.text[0] != '\0')
            lookup_keys_add_merged(keys, store, visit->tenant->id, visit->facts.merged_uuids);
        while (owners->len < keys->len) {
            g_ptr_array_add(owners, visit);
            g_ptr_array_add(tenant_ids, visit->tenant->id);
        }
    }
    if (keys->len == 0)
        return true;
    g_autoptr(GPtrArray) news = opt_out_filings_note_merged(store, keys, tenant_ids, error);
    for (guint i = 0; news != NULL && i < news->len; i++) {
        guint at = 0;
        if (g_ptr_array_find_with_equal_func(keys, news->pdata[i], g_str_equal, &at) &&
            !follow_one(store, owners->pdata[at], news->pdata[i], error))
            return false;
    }
    return news != NULL && (news->len == 0 || opt_outs_mark(store, appointments, error));
}
