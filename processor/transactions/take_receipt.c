#include "processor/transactions/take_receipt.h"

#include "processor/rules/plan/plan.h"
#include "processor/store/appointments.h"
#include "processor/store/receipts.h"
#include "processor/transactions/opt_out.h"
#include "processor/transactions/page_staff.h"

#define BATCH 100
#define LONGEST_UNMATCHED DAY

static bool try_later(Store *store, const Receipt *receipt, GError **error)
{
    Instant now = instant_now();
    Duration age = now - receipt->received_at;
    Instant next = age < LONGEST_UNMATCHED ? now + MAX(age / 2, 100 * MILLISECOND) : NEVER;
    return receipts_match_at(store, receipt, next, error);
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
    if (message != NULL) {
        receipt_apply(message, attempt->number, (ReceiptStatus)highest);
        plan_messages(appointment, (Occasion){.now = instant_now()});
    }
    return appointments_save(appointments, error) &&
           (!receipt->opted_out ||
            opt_out_by_provider(store, receipt->provider, &attempt->message_id, attempt->number,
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
    return receipts != NULL && match_each(store, receipts, error);
}

bool take_receipts_unmatched(Store *store, GError **error)
{
    g_autoptr(GArray) receipts = receipts_lock_unmatched(store, BATCH, error);
    return receipts != NULL && match_each(store, receipts, error);
}
