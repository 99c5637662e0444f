#include "processor/transactions/database/replay_journal.h"

#include "common/base/text.h"
#include "processor/store/access/people.h"
#include "processor/store/access/tokens.h"
#include "processor/store/database/erasure.h"
#include "processor/store/database/journal.h"
#include "processor/store/database/journalled_rows.h"
#include "processor/store/tenant/catalogue.h"
#include "processor/transactions/contact/forget.h"
#include "processor/transactions/plan/replan.h"
#include "processor/transactions/replies/opt_out.h"
#include "processor/transactions/tenant/remove_tenant.h"

/* Each transaction reads every tenant again, so it takes many entries. */
#define BATCH 100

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
        if (delivery == NULL)
            return journal_records_join(records);
        if (!journal_record_parse(delivery->body, &record, error))
            return NULL;
        g_array_append_val(records, record);
    }
    return NULL;
}

/* The entries that the database lacks. All are opened first, so one that is unknown changes
 * nothing. */
static GArray *read_lost(Store *store, GError **error)
{
    g_autoptr(GArray) records = read_journal(store, error);
    g_autoptr(GHashTable) had = records != NULL ? journal_read_ids(store, error) : NULL;
    if (had == NULL)
        return NULL;
    g_autoptr(GArray) lost = g_array_new(FALSE, TRUE, sizeof(JournalEntry));
    g_array_set_clear_func(lost, (GDestroyNotify)journal_entry_clear);
    for (guint i = 0; i < records->len; i++) {
        const JournalRecord *record = &g_array_index(records, JournalRecord, i);
        if (!text_equal(record->centre_id.text, store->centre_id.text) ||
            !g_hash_table_add(had, g_strdup(record->id.text)))
            continue;
        g_array_set_size(lost, lost->len + 1);
        if (!journal_open(store, record, &g_array_index(lost, JournalEntry, lost->len - 1), error))
            return NULL;
    }
    return g_steal_pointer(&lost);
}

static bool restore_credentials(Store *store, const JournalEntry *entry, GError **error)
{
    gsize size = 0;
    guchar *data = g_base64_decode(entry->secret, &size);
    g_autoptr(GBytes) sealed = g_bytes_new_take(data, size);
    /* A data key that this database lacks would leave the tenant with no credentials. */
    g_autoptr(GBytes) plain =
        vault_open(&store->vault, "credentials", entry->tenant_id, sealed, NULL);
    return plain == NULL || catalogue_restore_credentials(store, entry->tenant_id, sealed, error);
}

static bool apply(Store *store, const JournalEntry *entry, GError **error)
{
    switch (entry->kind) {
    case JOURNAL_OPT_OUT:
    case JOURNAL_OPT_IN:
        return opt_out_as_journalled(store, entry, error);
    case JOURNAL_FORGET:
        return forget_as_journalled(store, entry, error);
    case JOURNAL_ROW:
        return journal_replay_row(store, entry->row, error);
    case JOURNAL_REVOKE_TOKEN:
        return tokens_remove(store, entry->secret, error);
    case JOURNAL_REMOVE_PERSON:
        return people_replay_removal(store, entry->secret, error);
    case JOURNAL_REPLACE_CREDENTIALS:
        return restore_credentials(store, entry, error);
    case JOURNAL_REMOVE_TENANT:
        return true; /* replay_run() has done it, since it takes several transactions. */
    case JOURNAL_KIND_COUNT:
        break;
    }
    g_assert_not_reached();
}

static bool apply_all(Store *store, const JournalEntry *entries, guint count, GError **error)
{
    for (guint i = 0; i < count; i++)
        if (!apply(store, &entries[i], error) ||
            !journal_note_replayed(store, &entries[i].id, error))
            return false;
    return true;
}

/* The entries of a run are of one kind, so each sees the tenants that earlier rows brought back. */
static bool replay_run(Store *store, const JournalEntry *entries, guint count, GError **error)
{
    int64_t erased = 0;
    for (guint i = 0; i < count && entries->kind == JOURNAL_REMOVE_TENANT; i++)
        if (!STORE_RECONFIGURE(store, error, erasure_of_tenant_begin, entries[i].tenant_id) ||
            !remove_tenant_finish(store, entries[i].tenant_id, &erased, error))
            return false;
    return STORE_RECONFIGURE(store, error, apply_all, entries, count);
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

bool replay_journal(Store *store, int64_t *replayed, GError **error)
{
    g_autoptr(GArray) lost = read_lost(store, error);
    if (lost == NULL)
        return false;
    for (guint start = 0, count = 0; start < lost->len; start += count) {
        const JournalEntry *run = &g_array_index(lost, JournalEntry, start);
        for (count = 1; count < MIN(BATCH, lost->len - start) && run[count].kind == run->kind;)
            count++;
        if (!replay_run(store, run, count, error))
            return false;
        *replayed += count;
    }
    /* Planning files each visit under its programme, so it must end before anyone is let in. */
    for (Progress progress = {.more = true}; progress.more;)
        if (!STORE_TRANSACT(store, error, replan_batch, NULL, &progress))
            return false;
    return STORE_TRANSACT(store, error, finish, *replayed);
}
