#include "processor/store/receipts.h"

#include "common/base/text.h"
#include "processor/rules/plan/plan.h"
#include "processor/store/alerts.h"
#include "processor/store/appointments.h"
#include "processor/store/lookup_key.h"
#include "processor/store/opt_outs.h"

#include <inttypes.h>
#include <string.h>

#define BATCH 100
#define LONGEST_UNMATCHED DAY
#define LATEST_RECEIPT (3 * DAY)

#define SELECT_RECEIPTS                                                                  \
    "SELECT id, provider, message_id, number, reference, phone_key, status, opted_out, " \
    "received_at"                                                                        \
    " FROM receipt "
#define SELECT_ATTEMPT "SELECT message_id, number, appointment_id FROM attempt "

/* Its text lasts as long as its row. */
typedef struct {
    const char *id;
    const char *provider;
    const char *message_id;
    int64_t number;
    const char *reference;
    int64_t phone_key;
    ReceiptStatus status;
    bool opted_out;
    Instant received_at;
} Receipt;

typedef struct {
    Id message_id;
    int64_t number; /* 0 if none is found */
    Id appointment_id;
} Attempt;

static bool find_one(Store *store, const char *query, const Value *values, Attempt *attempt,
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
 * A call that got no answer has no reference, and its receipt is known only by number and time.
 * That counts if just one call to the number could be meant, and that one has ended as unknown.
 */
static bool find_by_number(Store *store, const Receipt *receipt, Attempt *attempt, GError **error)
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

static bool find_attempt(Store *store, const Receipt *receipt, Attempt *attempt, GError **error)
{
    Value provider = as_text(receipt->provider);
    if (receipt->message_id != NULL)
        return find_one(
            store,
            SELECT_ATTEMPT "WHERE message_id = ? AND provider = ?"
                           " AND number = COALESCE(?, number) ORDER BY number DESC LIMIT 1",
            VALUES(as_text(receipt->message_id), provider, as_int_or_null(receipt->number)),
            attempt, error);
    if (!find_one(store, SELECT_ATTEMPT "WHERE reference = ? AND provider = ? LIMIT 1",
                  VALUES(as_text(receipt->reference), provider), attempt, error))
        return false;
    return attempt->number != 0 || find_by_number(store, receipt, attempt, error);
}

static bool note_on_attempt(Store *store, const Receipt *receipt, const Attempt *attempt,
                            int64_t *highest, GError **error)
{
    Value id = as_text(attempt->message_id.text);
    Value number = as_int(attempt->number);
    return sql_run(store->sql,
                   "UPDATE attempt SET receipt = GREATEST(receipt, ?),"
                   " reference = COALESCE(reference, ?) WHERE message_id = ? AND number = ?",
                   VALUES(as_int(receipt->status), as_text(receipt->reference), id, number),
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

static bool apply(Store *store, const Receipt *receipt, const Attempt *attempt, GError **error)
{
    g_autoptr(Appointments) appointments =
        appointments_lock_one(store, &attempt->appointment_id, error);
    int64_t highest = 0;
    if (appointments == NULL || !note_on_attempt(store, receipt, attempt, &highest, error))
        return false;

    if (attempt->appointment_id.text[0] == '\0')
        return highest != RECEIPT_FAILED || receipt->status != RECEIPT_FAILED ||
               alerts_hear_undelivered(store, &attempt->message_id, error);
    Appointment *appointment = appointments_find(appointments, &attempt->appointment_id);
    Message *message =
        appointment != NULL ? appointment_find_message(appointment, &attempt->message_id) : NULL;
    if (message != NULL) {
        receipt_apply(message, attempt->number, (ReceiptStatus)highest);
        plan_messages(appointment, (Occasion){.now = instant_now()});
    }
    return appointments_save(appointments, error) &&
           (!receipt->opted_out ||
            opt_outs_heed(store, receipt->provider, &attempt->message_id, attempt->number, error));
}

static bool try_later(Store *store, const Receipt *receipt, GError **error)
{
    Instant now = instant_now();
    Duration age = now - receipt->received_at;
    Instant next = age < LONGEST_UNMATCHED ? now + MAX(age / 2, 100 * MILLISECOND) : NEVER;
    return sql_run(store->sql, "UPDATE receipt SET match_at = ? WHERE id = ?",
                   VALUES(as_time(next), as_text(receipt->id)), error);
}

static bool match_each(Store *store, const char *query, const Value *values, GError **error)
{
    g_autoptr(SqlRows) rows = sql_query(store->sql, query, values, error);
    while (rows != NULL && sql_next(rows)) {
        Receipt receipt = {.id = sql_take_text(rows)};
        receipt.provider = sql_take_text(rows);
        receipt.message_id = sql_take_text(rows);
        receipt.number = sql_take_int(rows);
        receipt.reference = sql_take_text(rows);
        receipt.phone_key = sql_take_int(rows);
        receipt.status = (ReceiptStatus)sql_take_int(rows);
        receipt.opted_out = sql_take_bool(rows);
        receipt.received_at = sql_take_int(rows);

        Attempt attempt = {0};
        if (!find_attempt(store, &receipt, &attempt, error))
            return false;
        if (attempt.number != 0 ? !apply(store, &receipt, &attempt, error)
                                : !try_later(store, &receipt, error))
            return false;
    }
    return rows != NULL;
}

bool receipts_take(Store *store, const StoredProvider *provider, const Callback *receipt,
                   const char *phone, GError **error)
{
    g_autofree char *identity = g_strdup_printf(
        "%s %s %" PRId64 " %d %s", provider->name, receipt->message_id.text, receipt->attempt,
        receipt->status, receipt->reference != NULL ? receipt->reference : "");
    Id id = digest_id(crypto_hash(identity, strlen(identity)));
    Value now = as_time(instant_now());
    return sql_run(store->sql,
                   "INSERT IGNORE INTO receipt (id, provider, message_id, number, reference,"
                   " phone_key, status, detail, opted_out, received_at, match_at)"
                   " VALUES (?, ?, ?, ?, LEFT(?, 80), ?, ?, LEFT(?, 80), ?, ?, ?)",
                   VALUES(as_text(id.text), as_text(provider->name),
                          as_text(text_or_null(receipt->message_id.text)), as_int(receipt->attempt),
                          as_text(receipt->reference),
                          as_int_or_null(lookup_key_of_phone(store, phone)),
                          as_int(receipt->status), as_text(receipt->detail),
                          as_bool(receipt->opted_out), now, now),
                   error) &&
           match_each(store, SELECT_RECEIPTS "WHERE id = ? AND match_at IS NOT NULL FOR UPDATE",
                      VALUES(as_text(id.text)), error);
}

bool receipts_match_waiting(Store *store, void *context G_GNUC_UNUSED, GError **error)
{
    return match_each(store, SELECT_RECEIPTS "WHERE match_at <= ? LIMIT ? FOR UPDATE SKIP LOCKED",
                      VALUES(as_time(instant_now()), as_int(BATCH)), error);
}
