#include "processor/transactions/database/replay_journal.h"

#include "common/base/text.h"
#include "processor/store/access/people.h"
#include "processor/store/access/tokens.h"
#include "processor/store/database/erasure.h"
#include "processor/store/database/journal.h"
#include "processor/store/replies/opt_outs.h"
#include "processor/store/tenant/catalogue.h"
#include "processor/transactions/contact/forget.h"
#include "processor/transactions/plan/replan.h"
#include "processor/transactions/tenant/remove_tenant.h"

/* Nothing is acknowledged, so closing the connection leaves the queue as it was. */
static GArray *read_journal(const Store *store, GError **error)
{
    const CentreConfig *config = store->config;
    g_autoptr(Broker) broker = broker_connect(&config->internal.target, "journal replay", error);
    g_autoptr(GArray) records = journal_records_new();
    while (broker != NULL) {
        g_autoptr(Delivery) delivery = NULL;
        JournalRecord record;
        if (!broker_fetch(broker, config->journal_queue, &delivery, error))
            return NULL;
        if (delivery == NULL) {
            journal_records_sort(records);
            return g_steal_pointer(&records);
        }
        if (!journal_record_parse(delivery->body, &record, error))
            return NULL;
        g_array_append_val(records, record);
    }
    return NULL;
}

static bool restore_credentials(Store *store, const JournalEntry *entry, GError **error)
{
    gsize size = 0;
    guchar *data = g_base64_decode(entry->secret, &size);
    g_autoptr(GBytes) sealed = g_bytes_new_take(data, size);
    return catalogue_restore_credentials(store, entry->tenant_id, sealed, error);
}

static bool apply(Store *store, const JournalRecord *record, const JournalEntry *entry,
                  bool *is_new, GError **error)
{
    const OptOutScope scope = {entry->tenant_id, entry->sender};
    if (!journal_note_replayed(store, record, is_new, error))
        return false;
    if (!*is_new)
        return true;
    switch (entry->kind) {
    case JOURNAL_OPT_OUT:
        return opt_outs_insert(store, entry->phone, scope, entry->alias_key, error) &&
               replan_phone(store, entry->phone, error);
    case JOURNAL_OPT_IN:
        return opt_outs_delete(store, entry->phone, scope, error) &&
               replan_phone(store, entry->phone, error);
    case JOURNAL_FORGET:
        return forget_as_journalled(store, entry, error);
    case JOURNAL_REVOKE_TOKEN:
        return tokens_remove(store, entry->secret, error);
    case JOURNAL_REMOVE_PERSON:
        return people_remove(store, entry->secret, error);
    case JOURNAL_REPLACE_CREDENTIALS:
        return restore_credentials(store, entry, error);
    case JOURNAL_REMOVE_TENANT:
        return erasure_of_tenant_begin(store, entry->tenant_id, error);
    case JOURNAL_KIND_COUNT:
        break;
    }
    g_assert_not_reached();
}

static bool replay_one(Store *store, const JournalRecord *record, int64_t *replayed, GError **error)
{
    g_auto(JournalEntry) entry = {0};
    bool is_new = false;
    if (!journal_open(store, record, &entry, error))
        return false;
    bool changes_tenant =
        entry.kind == JOURNAL_REPLACE_CREDENTIALS || entry.kind == JOURNAL_REMOVE_TENANT;
    if (!STORE_RUN(changes_tenant ? TRANSACTION_EXCLUSIVE : TRANSACTION_SHARED, store, error, apply,
                   record, &entry, &is_new))
        return false;
    *replayed += is_new;
    int64_t erased = 0;
    return !is_new || entry.kind != JOURNAL_REMOVE_TENANT ||
           remove_tenant_finish(store, entry.tenant_id, &erased, error);
}

static bool finish(Store *store, int64_t replayed, GError **error)
{
    JournalPosition position;
    if (!journal_lock_position(store, &position, error))
        return false;
    position.replay_wanted = false;
    STORE_LOG(store, "info", "journal.replayed", {"entries", as_int(replayed)});
    return journal_save_position(store, &position, error);
}

static bool replay_locked(Store *store, int64_t *replayed, GError **error)
{
    g_autoptr(GArray) records = read_journal(store, error);
    for (guint i = 0; records != NULL && i < records->len; i++) {
        const JournalRecord *record = &g_array_index(records, JournalRecord, i);
        if (text_equal(record->centre_id.text, store->centre_id.text) &&
            !replay_one(store, record, replayed, error))
            return false;
    }
    return records != NULL && STORE_TRANSACT(store, error, finish, *replayed);
}

bool replay_journal(Store *store, int64_t *replayed, GError **error)
{
    bool done = journal_lock_replay(store, error) && replay_locked(store, replayed, error);
    journal_unlock_replay(store);
    return done || fail_within(error, "cannot replay the journal: ");
}
