#include "processor/transactions/replies/opt_out_change.h"

#include "common/base/text.h"
#include "processor/store/database/journal.h"
#include "processor/store/database/lookup_key.h"
#include "processor/store/replies/last_words.h"
#include "processor/store/replies/opt_out_filings.h"
#include "processor/store/replies/opt_outs.h"
#include "processor/store/replies/replies.h"
#include "processor/store/replies/writers.h"

#include <inttypes.h>

static bool is_of_one_tenant(const JournalEntry *entry)
{
    return !text_equal(entry->tenant_id, OPT_OUT_ANY);
}

static bool is_by_staff(const JournalEntry *entry)
{
    return text_equal(entry->sender, OPT_OUT_ANY);
}

static GPtrArray *find_writers(Store *store, const JournalEntry *entry, GError **error)
{
    g_autoptr(GPtrArray) phones = g_ptr_array_new();
    g_ptr_array_add(phones, (char *)entry->phone);
    return is_of_one_tenant(entry) ? writers_find(store, phones, entry->tenant_id, error)
                                   : writers_new();
}

static bool has_service(const GPtrArray *service_keys, const Writer *writer)
{
    g_autofree char *key = g_strdup_printf("%" PRId64, writer->service_key);
    return g_ptr_array_find_with_equal_func((GPtrArray *)service_keys, key, g_str_equal, NULL);
}

/* Fills the entry's two arrays. A merge goes by uuid, which is a patient's first key. */
static bool file(Store *store, const JournalEntry *entry, const Hidden *hidden, GError **error)
{
    g_autoptr(GPtrArray) writers = find_writers(store, entry, error);
    for (guint i = 0; writers != NULL && i < writers->len; i++) {
        const Writer *writer = writers->pdata[i];
        if (writer->has_number && writer->person_keys->len > 0)
            g_ptr_array_add(entry->person_keys, g_strdup(writer->person_keys->pdata[0]));
        if (!hidden_has_programme(hidden, writer->programme_key) &&
            !has_service(entry->service_keys, writer))
            g_ptr_array_add(entry->service_keys, g_strdup_printf("%" PRId64, writer->service_key));
    }
    return writers != NULL;
}

static bool tell_hidden_programmes(Store *store, const JournalEntry *entry, GError **error)
{
    g_autoptr(GPtrArray) writers = find_writers(store, entry, error);
    for (guint i = 0; writers != NULL && i < writers->len; i++) {
        const Writer *writer = writers->pdata[i];
        if (writer->has_number && writer->is_private && !has_service(entry->service_keys, writer) &&
            !replies_add_notice(store, REPLY_STOPPED_BY_DESK, entry->phone, writer, error))
            return false;
    }
    return writers != NULL;
}

static bool apply(Store *store, const JournalEntry *entry, GError **error)
{
    const OptOutScope scope = {entry->tenant_id, entry->sender};
    if (entry->kind == JOURNAL_OPT_IN)
        return opt_outs_delete(store, entry->phone, scope, entry->service_keys, error) &&
               replies_close_lifted(store, entry->phone, error);
    bool is_new = false;
    return opt_outs_insert(store, entry->phone, scope, entry->alias_key, error) &&
           opt_out_filings_add(store, entry->phone, scope, entry->service_keys, entry->person_keys,
                               &is_new, error) &&
           (!is_new || !is_by_staff(entry) || tell_hidden_programmes(store, entry, error));
}

bool opt_out_change_make(Store *store, const JournalEntry *entry, GError **error)
{
    return apply(store, entry, error) && journal_add(store, entry, error);
}

bool opt_out_change_add(Store *store, JournalEntry entry, const Hidden *hidden, GError **error)
{
    g_autoptr(GPtrArray) service_keys = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) person_keys = g_ptr_array_new_with_free_func(g_free);
    entry.service_keys = service_keys;
    entry.person_keys = person_keys;
    if (!file(store, &entry, hidden, error))
        return false;
    /* A STOP that fits no visit may be a private patient's, so it is filed under nothing. */
    if (service_keys->len == 0 && is_of_one_tenant(&entry) && is_by_staff(&entry))
        lookup_keys_add(service_keys, SERVICE_OF_STRANGER);
    return opt_out_change_make(store, &entry, error);
}

bool opt_out_change_replay(Store *store, const JournalEntry *entry, GError **error)
{
    bool is_stop = entry->kind == JOURNAL_OPT_OUT;
    WordOrder order = WORD_NEWEST;
    /* A word that came between the restore and this replay was weighed without the lost ones. */
    if (entry->word.received_at != NEVER &&
        !last_words_take_consent(store, entry->phone, entry->sender, entry->word, is_stop, &order,
                                 error))
        return false;
    if (!word_is_heeded(order, is_stop))
        return true;
    if (!is_stop || entry->service_keys->len > 0)
        return apply(store, entry, error);

    /* Release 0.2.0 journalled no filing. If no visit gives one, the opt-out stays hidden. */
    g_autoptr(GPtrArray) service_keys = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) person_keys = g_ptr_array_new_with_free_func(g_free);
    JournalEntry filed = *entry;
    filed.service_keys = service_keys;
    filed.person_keys = person_keys;
    return file(store, &filed, NULL, error) && apply(store, &filed, error);
}
