#include "processor/store/sending/receipts.h"

#include "common/base/text.h"
#include "processor/store/database/lookup_key.h"
#include "processor/store/database/records.h"
#include "processor/store/sending/references.h"

#include <inttypes.h>

#define LATEST_RECEIPT (3 * DAY)

static const Column RECEIPT[] = {
    {"id", MEMBER(Receipt, id), COLUMN_OWNED},
    {"provider", MEMBER(Receipt, provider), COLUMN_OWNED},
    {"message_id", MEMBER(Receipt, message_id), COLUMN_OWNED},
    {"number", MEMBER(Receipt, number), COLUMN_NUMBER},
    {"reference", MEMBER(Receipt, reference), COLUMN_OWNED},
    {"phone_key", MEMBER(Receipt, phone_key), COLUMN_NUMBER_OR_NULL},
    {"status", MEMBER(Receipt, status), COLUMN_ENUM},
    {"opted_out", MEMBER(Receipt, opted_out), COLUMN_BOOL},
    {"cause", MEMBER(Receipt, cause), COLUMN_ENUM},
    {"received_at", MEMBER(Receipt, received_at), COLUMN_NUMBER_OR_NULL},
    {0},
};

#define SELECT_ATTEMPT "SELECT message_id, number, appointment_id FROM attempt "

static bool find_one(Store *store, const char *query, const Value *values, AttemptKey *attempt,
                     GError **error)
{
    g_autoptr(SqlRows) rows = sql_query(store->sql, query, values, error);
    if (rows == NULL || !sql_next(rows))
        return rows != NULL;
    attempt->message_id = id_from_text(sql_take_text(rows));
    attempt->number = sql_take_int(rows);
    attempt->appointment_id = id_from_text(sql_take_text(rows));
    return true;
}

/*
 * An attempt that got no answer has no reference, and its receipt is known only by number and time.
 * That counts if just one attempt to the number could be meant, and that one has ended as unknown.
 */
static bool find_by_number(Store *store, const Receipt *receipt, AttemptKey *attempt,
                           GError **error)
{
    return find_one(store,
                    "SELECT max(message_id), max(number), max(appointment_id) FROM attempt"
                    " WHERE phone_key = ? AND provider = ? AND started_at BETWEEN ? AND ?"
                    " AND reference IS NULL AND COALESCE(outcome, 'unknown') = 'unknown'"
                    " HAVING count(*) = 1 AND count(outcome) = 1",
                    VALUES(as_int(receipt->phone_key), as_text(receipt->provider),
                           as_int(receipt->received_at - LATEST_RECEIPT),
                           as_int(receipt->received_at)),
                    attempt, error);
}

bool receipts_find_attempt(Store *store, const Receipt *receipt, AttemptKey *attempt,
                           GError **error)
{
    Value provider = as_text(receipt->provider);
    /* Late word of a send that has failed is not about the one that followed it. */
    if (receipt->message_id != NULL)
        return find_one(
            store,
            SELECT_ATTEMPT
            "WHERE message_id = ? AND provider = ?"
            " AND number = COALESCE(?, number)"
            " ORDER BY (reference = ? AND receipt = ?) IS TRUE DESC, number DESC LIMIT 1",
            VALUES(as_text(receipt->message_id), provider, as_int_or_null(receipt->number),
                   as_text(receipt->reference), as_int(RECEIPT_FAILED)),
            attempt, error);
    if (!find_one(store, SELECT_ATTEMPT "WHERE reference = ? AND provider = ? LIMIT 1",
                  VALUES(as_text(receipt->reference), provider), attempt, error))
        return false;
    return attempt->number != 0 || find_by_number(store, receipt, attempt, error);
}

bool receipts_note_on_attempt(Store *store, const Receipt *receipt, const AttemptKey *attempt,
                              int64_t *highest, GError **error)
{
    Value id = as_text(attempt->message_id.text);
    Value number = as_int(attempt->number);
    return sql_run(store->sql,
                   "UPDATE attempt SET receipt = GREATEST(receipt, ?), cause = GREATEST(cause, ?),"
                   " cost_millionths = IF(?, 0 * cost_millionths, cost_millionths),"
                   " reference = COALESCE(reference, ?)"
                   " WHERE message_id = ? AND number = ?",
                   VALUES(as_int(receipt->status), as_int(receipt->cause),
                          as_bool(receipt->cause != CAUSE_UNSTATED), as_text(receipt->reference),
                          id, number),
                   error) &&
           sql_query_int(store->sql,
                         "SELECT receipt FROM attempt WHERE message_id = ? AND number = ?",
                         VALUES(id, number), highest, error) &&
           sql_run(
               store->sql,
               "UPDATE receipt SET message_id = ?, number = ?, phone_key = NULL, match_at = NULL"
               " WHERE id = ?",
               VALUES(id, number, as_text(receipt->id)), error);
}

bool receipts_match_at(Store *store, const Receipt *receipt, Instant at, GError **error)
{
    return sql_run(store->sql, "UPDATE receipt SET match_at = ? WHERE id = ?",
                   VALUES(as_time(at), as_text(receipt->id)), error);
}

static void receipt_clear(void *data)
{
    Receipt *receipt = data;
    g_free(receipt->id);
    g_free(receipt->provider);
    g_free(receipt->message_id);
    g_free(receipt->reference);
}

static GArray *read_receipts(Store *store, const char *rest, const Value *values, GError **error)
{
    GArray *receipts = records_read(store->sql, RECEIPT, sizeof(Receipt), rest, values, error);
    if (receipts != NULL)
        g_array_set_clear_func(receipts, receipt_clear);
    return receipts;
}

GArray *receipts_add(Store *store, const StoredProvider *provider, const Callback *receipt,
                     const char *phone, GError **error)
{
    g_autofree char *identity = g_strdup_printf(
        "%s %s %" PRId64 " %d %s", provider->name, receipt->message_id.text, receipt->attempt,
        receipt->status, receipt->reference != NULL ? receipt->reference : "");
    Id id = digest_id(crypto_hash(identity, strlen(identity)));
    g_autofree char *reference = reference_as_stored(store, provider->name, receipt->reference);
    Value now = as_time(instant_now());
    if (!sql_run(store->sql,
                 "INSERT IGNORE INTO receipt (id, provider, message_id, number, reference,"
                 " phone_key, status, detail, opted_out, cause, received_at, match_at)"
                 " VALUES (?, ?, ?, ?, LEFT(?, 80), ?, ?, LEFT(?, 80), ?, ?, ?, ?)",
                 VALUES(as_text(id.text), as_text(provider->name),
                        as_text(text_or_null(receipt->message_id.text)), as_int(receipt->attempt),
                        as_text(reference), as_int_or_null(lookup_key_of_phone(store, phone)),
                        as_int(receipt->status), as_text(receipt->detail),
                        as_bool(receipt->opted_out), as_int(receipt->cause), now, now),
                 error))
        return NULL;
    return read_receipts(store, "FROM receipt WHERE id = ? AND match_at IS NOT NULL FOR UPDATE",
                         VALUES(as_text(id.text)), error);
}

GArray *receipts_lock_unmatched(Store *store, int64_t limit, GError **error)
{
    return read_receipts(store, "FROM receipt WHERE match_at <= ? LIMIT ? FOR UPDATE SKIP LOCKED",
                         VALUES(as_time(instant_now()), as_int(limit)), error);
}
