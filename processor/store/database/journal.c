#include "processor/store/database/journal.h"

#define BATCH 500
#define REPLAY_LOCK "CONCAT('clinicwire journal ', MD5(DATABASE()))"

bool journal_lock_position(Store *store, JournalPosition *position, GError **error)
{
    g_autoptr(SqlRows) row = sql_query(
        store->sql,
        "SELECT generation, replay_wanted, restore_announced FROM journal_position FOR UPDATE",
        NULL, error);
    if (row == NULL)
        return false;
    if (!sql_next(row))
        return fail(error, ERROR_UNAVAILABLE, "the database is only partly loaded");
    position->generation = sql_take_int(row);
    position->replay_wanted = sql_take_bool(row);
    position->restore_announced = sql_take_bool(row);
    return true;
}

bool journal_save_position(Store *store, const JournalPosition *position, GError **error)
{
    return sql_run(
        store->sql,
        "UPDATE journal_position SET generation = ?, replay_wanted = ?, restore_announced = ?",
        VALUES(as_int(position->generation), as_bool(position->replay_wanted),
               as_bool(position->restore_announced)),
        error);
}

bool journal_add(Store *store, const JournalEntry *entry, GError **error)
{
    Id id = id_random();
    g_autoptr(GBytes) plain = journal_entry_format(entry);
    g_autoptr(GBytes) sealed = vault_seal(&store->vault, "journal", id.text, plain);
    return sql_run(store->sql,
                   "INSERT INTO journal (id, generation, sealed_entry) SELECT ?, generation, ? "
                   "FROM journal_position",
                   VALUES(as_text(id.text), as_bytes(sealed)), error);
}

GArray *journal_read_unpublished(Store *store, GError **error)
{
    g_autoptr(SqlRows) rows = sql_query(store->sql,
                                        "SELECT p.generation, number, j.id, sealed_entry"
                                        " FROM journal j, journal_position p "
                                        "WHERE published_at IS NULL ORDER BY number LIMIT ?",
                                        VALUES(as_int(BATCH)), error);
    if (rows == NULL)
        return NULL;
    GArray *records = journal_records_new();
    const Vault lasting = vault_for_journal(&store->vault);
    while (sql_next(rows)) {
        JournalRecord record = {.centre_id = store->centre_id, .generation = sql_take_int(rows)};
        record.number = sql_take_int(rows);
        record.id = id_from_text(sql_take_text(rows));
        g_autoptr(GBytes) sealed = sql_take_bytes(rows);
        g_autoptr(GBytes) plain =
            vault_open(&store->vault, "journal", record.id.text, sealed, NULL);
        record.sealed = plain != NULL ? vault_seal(&lasting, "journal", record.id.text, plain)
                                      : g_bytes_ref(sealed);
        g_array_append_val(records, record);
    }
    return records;
}

bool journal_mark_published(Store *store, const GArray *records, bool to_replay, GError **error)
{
    g_autoptr(GPtrArray) ids = g_ptr_array_new();
    for (guint i = 0; i < records->len; i++)
        g_ptr_array_add(ids, g_array_index(records, JournalRecord, i).id.text);
    if (to_replay)
        return sql_run(store->sql, "DELETE FROM journal WHERE id IN (?)", VALUES(as_texts(ids)),
                       error);
    return sql_run(store->sql,
                   "UPDATE journal SET sealed_entry = NULL, published_at = ? WHERE id IN (?)",
                   VALUES(as_time(instant_now()), as_texts(ids)), error);
}

bool journal_open(const Store *store, const JournalRecord *record, JournalEntry *entry,
                  GError **error)
{
    const Vault lasting = vault_for_journal(&store->vault);
    g_autoptr(GBytes) plain =
        vault_open(&lasting, "journal", record->id.text, record->sealed, error);
    bool opened = plain != NULL && journal_entry_parse(plain, entry, error);
    entry->id = record->id;
    return opened;
}

GHashTable *journal_read_ids(Store *store, GError **error)
{
    g_autoptr(SqlRows) rows = sql_query(store->sql, "SELECT id FROM journal", NULL, error);
    if (rows == NULL)
        return NULL;
    GHashTable *ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    while (sql_next(rows))
        g_hash_table_add(ids, g_strdup(sql_take_text(rows)));
    return ids;
}

bool journal_note_replayed(Store *store, const Id *id, GError **error)
{
    return sql_run(store->sql,
                   "INSERT IGNORE INTO journal (id, generation, published_at) VALUES (?, 0, ?)",
                   VALUES(as_text(id->text), as_time(instant_now())), error);
}

bool journal_lock_replay(Store *store, GError **error)
{
    int64_t locked = 0;
    if (!sql_query_int(store->sql, "SELECT GET_LOCK(" REPLAY_LOCK ", 10)", NULL, &locked, error))
        return false;
    return locked != 0 ||
           fail(error, ERROR_UNAVAILABLE, "another process is replaying the journal");
}

void journal_unlock_replay(Store *store)
{
    /* Closing the connection frees it too. */
    if (store->sql != NULL && !sql_run(store->sql, "DO RELEASE_LOCK(" REPLAY_LOCK ")", NULL, NULL))
        g_clear_pointer(&store->sql, sql_free);
}
