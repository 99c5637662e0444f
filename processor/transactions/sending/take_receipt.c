#include "processor/transactions/sending/take_receipt.h"

#include "processor/rules/plan/plan.h"
#include "processor/rules/sending/retry.h"
#include "processor/store/appointment/appointments.h"
#include "processor/store/sending/receipts.h"
#include "processor/store/tenant/catalogue.h"
#include "processor/transactions/clinical/page_staff.h"
#include "processor/transactions/contact/learn_alias.h"
#include "processor/transactions/replies/opt_out.h"
#include "processor/transactions/sending/combined.h"
#include "processor/transactions/sending/report_attempts.h"

#define BATCH 100
#define LONGEST_UNMATCHED DAY

static bool try_later(Store *store, const Receipt *receipt, GError **error)
{
    Instant now = instant_now();
    Duration age = now - receipt->received_at;
    Instant next = age < LONGEST_UNMATCHED ? now + MAX(age / 2, 100 * MILLISECOND) : NEVER;
    return receipts_match_at(store, receipt, next, error);
}

/* True if the message counted as told, is now proved never to have gone, and is not to go. */
static bool settle(const Store *store, Appointment *appointment, Message *message,
                   const Receipt *receipt, int64_t attempt, ReceiptStatus highest)
{
    Instant now = instant_now();
    bool was_told = message_was_told(message);
    bool was_recalled = message->is_recalled;
    receipt_apply(message, attempt, highest);
    bool never_went =
        was_told && message->state == STATE_FAILED && receipt->cause != CAUSE_UNSTATED;
    if (never_went && receipt->cause == CAUSE_NOT_ON_CHANNEL)
        message->reason = REASON_NOT_ON_WHATSAPP;
    if (never_went && was_recalled)
        plan_reopen(appointment, message, now);
    else if (never_went)
        retry_pass_on(appointment, message, catalogue_provider(store, receipt->provider, NULL),
                      now);
    plan_messages(appointment, (Occasion){.now = now});
    return never_went && !message_is_waiting(message);
}

/* A notice of a series is worded afresh for each attempt, and may then speak for fewer visits. */
static bool follow_with_combined(Store *store, const Message *message, bool is_lost, GError **error)
{
    bool goes_again = message_is_waiting(message) && kind_traits(message->kind)->says_more != NULL;
    if (is_lost || goes_again)
        return combined_reopen(store, message, error);
    return message->state != STATE_FAILED || combined_end_alike(store, message, error);
}

static bool apply(Store *store, const Receipt *receipt, const AttemptKey *attempt, GError **error)
{
    g_autoptr(Appointments) appointments =
        appointments_lock_one(store, &attempt->appointment_id, error);
    int64_t highest = 0;
    if (appointments == NULL)
        return false;
    /* The attempt has an appointment that does not load, so its tenant is set aside. */
    if (attempt->appointment_id.text[0] != '\0' && appointments_all(appointments)->len == 0)
        return try_later(store, receipt, error);
    if (!receipts_note_on_attempt(store, receipt, attempt, &highest, error))
        return false;

    if (attempt->appointment_id.text[0] == '\0')
        return highest != RECEIPT_FAILED || receipt->status != RECEIPT_FAILED ||
               page_staff_undelivered(store, &attempt->message_id, error);
    Appointment *appointment = appointments_find(appointments, &attempt->appointment_id);
    Message *message =
        appointment != NULL ? appointment_find_message(appointment, &attempt->message_id) : NULL;
    bool is_lost = message != NULL && settle(store, appointment, message, receipt, attempt->number,
                                             (ReceiptStatus)highest);
    return appointments_save(appointments, error) &&
           (message == NULL || follow_with_combined(store, message, is_lost, error)) &&
           learn_alias(store, receipt->provider, attempt, receipt->phone_key, error) &&
           (!receipt->opted_out ||
            opt_out_by_provider(store, receipt->provider, &attempt->message_id, attempt->number, 0,
                                error));
}

static bool match_each(Store *store, const GArray *receipts, GError **error)
{
    for (guint i = 0; i < receipts->len; i++) {
        const Receipt *receipt = &g_array_index(receipts, Receipt, i);
        AttemptKey attempt = {0};
        if (!receipts_find_attempt(store, receipt, &attempt, error))
            return false;
        if (attempt.number != 0 ? !apply(store, receipt, &attempt, error)
                                : !try_later(store, receipt, error))
            return false;
    }
    return true;
}

bool take_receipt(Store *store, const StoredProvider *provider, const Callback *receipt,
                  const char *phone, GError **error)
{
    g_autoptr(GArray) receipts = receipts_add(store, provider, receipt, phone, error);
    if (receipts == NULL || !match_each(store, receipts, error))
        return false;
    if (receipts->len == 0 || receipt->cause != CAUSE_ACCOUNT)
        return true;
    /* Otherwise a provider that accepts everything and delivers nothing would show as up. */
    SendResult result = send_result(OUTCOME_ACCOUNT, "%s", receipt->detail);
    const DirectAttempt attempt = {provider->name, phone, instant_now(), &result};
    return report_attempts(store, &attempt, 1, error);
}

bool take_receipts_unmatched(Store *store, GError **error)
{
    g_autoptr(GArray) receipts = receipts_lock_unmatched(store, BATCH, error);
    return receipts != NULL && match_each(store, receipts, error);
}
