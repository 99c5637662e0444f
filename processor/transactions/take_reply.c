#include "processor/transactions/take_reply.h"

#include "common/base/text.h"
#include "processor/rules/plan/plan.h"
#include "processor/rules/plan/timing.h"
#include "processor/store/alerts.h"
#include "processor/store/appointments.h"
#include "processor/store/attempts.h"
#include "processor/store/lookup_key.h"
#include "processor/store/opt_outs.h"
#include "processor/store/receipts.h"
#include "processor/store/replies.h"
#include "processor/store/search.h"
#include "processor/transactions/replan.h"

#include <string.h>

#define HELP_INTERVAL DAY

typedef struct {
    Store *store;
    const StoredProvider *provider;
    Instant now;
    Appointments *reminded;
    GPtrArray *tenants; /* that it may be meant for */
    Reply reply;
} Hearing;

static void add_reading(GArray *readings, const char *written, const char *region)
{
    Phone phone = phone_read(written, region);
    for (guint i = 0; i < readings->len; i++)
        if (text_equal(g_array_index(readings, Phone, i).text, phone.text))
            return;
    if (phone.text[0] != '\0')
        g_array_append_val(readings, phone);
}

/*
 * A gateway may leave out the +, or give the number as it is dialled in its own country. Of the
 * numbers that it could then be, the one that we have written to is meant.
 */
static bool read_phone(Store *store, const StoredProvider *provider, const char *written,
                       Phone *phone, GError **error)
{
    *phone = (Phone){0};
    if (written == NULL || !g_regex_match_simple("^ *\\+?[0-9 ().-]{7,24}$", written, 0, 0))
        return true;
    g_autoptr(GArray) readings = g_array_new(FALSE, FALSE, sizeof(Phone));
    g_autoptr(GPtrArray) tenants = catalogue_tenants_of_sender(store, provider->sender);
    g_autoptr(GHashTable) regions = g_hash_table_new(g_str_hash, g_str_equal);
    add_reading(readings, written, "ZZ");
    for (guint i = 0; i < tenants->len && strchr(written, '+') == NULL; i++) {
        Tenant *tenant = tenants->pdata[i];
        if (g_hash_table_add(regions, tenant->region.text))
            add_reading(readings, written, tenant->region.text);
    }

    for (guint i = 0; i < readings->len; i++) {
        Phone reading = g_array_index(readings, Phone, i);
        g_autoptr(GPtrArray) knowing =
            search_tenants_of_phone(store, reading.text, provider->sender, error);
        if (knowing == NULL)
            return false;
        if (i == 0 || knowing->len > 0 || (reading.is_valid && !phone->is_valid))
            *phone = reading;
        if (knowing->len > 0)
            break;
    }
    return true;
}

static Appointments *lock_reminded(const Hearing *hearing, GError **error)
{
    Store *store = hearing->store;
    g_autoptr(GPtrArray) ids = sql_query_texts(
        store->sql,
        "SELECT DISTINCT a.id FROM attempt t JOIN appointment a ON a.id = t.appointment_id"
        " JOIN message m ON m.id = t.message_id WHERE t.phone_key = ? AND t.sender = ?"
        " AND (COALESCE(t.outcome, 'unknown') IN ('accepted', 'unknown') OR t.receipt > 0)"
        " AND (a.start_at > ? OR m.start_at > ?)",
        VALUES(as_int(lookup_key_of_phone(store, hearing->reply.phone)),
               as_text(hearing->provider->sender), as_int(hearing->now - REPLY_LINGER),
               as_int(hearing->now)),
        error);
    return ids != NULL ? appointments_lock(store, ids, error) : NULL;
}

/* A stranger who writes to a clinic's own sender is that clinic's to answer. */
static GPtrArray *tenants_without_reminder(const Hearing *hearing, GError **error)
{
    const char *sender = hearing->provider->sender;
    g_autoptr(GPtrArray) knowing =
        search_tenants_of_phone(hearing->store, hearing->reply.phone, sender, error);
    g_autoptr(GPtrArray) users = catalogue_tenants_of_sender(hearing->store, sender);
    bool is_stranger = knowing != NULL && knowing->len == 0 && users->len == 1;
    return is_stranger ? g_steal_pointer(&users) : g_steal_pointer(&knowing);
}

static GPtrArray *tenants_concerned(const Hearing *hearing, GError **error)
{
    const GPtrArray *reminded = appointments_all(hearing->reminded);
    if (reminded->len == 0)
        return tenants_without_reminder(hearing, error);
    GPtrArray *tenants = g_ptr_array_new();
    for (guint i = 0; i < reminded->len; i++) {
        const Tenant *tenant = ((const Appointment *)reminded->pdata[i])->tenant;
        if (!g_ptr_array_find(tenants, tenant, NULL))
            g_ptr_array_add(tenants, (Tenant *)tenant);
    }
    return tenants;
}

static bool request_cancellation(Hearing *hearing, Appointment *appointment, GError **error)
{
    /* A clinic that books by the day sends one reminder for all of a patient's visits that day. */
    const Tenant *tenant = appointment->tenant;
    bool has_others = false;
    if (tenant->remind_at.set &&
        !attempts_day_still_on(hearing->store, appointment,
                               timing_spoken_start(tenant, appointment_start(appointment)),
                               &has_others, error))
        return false;
    if (has_others) {
        hearing->reply.outcome = REPLY_SEVERAL_THAT_DAY;
        return true;
    }
    appointment->cancel_start = appointment_start(appointment);
    appointment->changed = true;

    plan_messages(appointment, (Occasion){.now = hearing->now, .after_change = true});
    return true;
}

static bool offer_help(Hearing *hearing, GError **error)
{
    Reply *reply = &hearing->reply;
    int64_t lately = 0;
    if (!sql_query_int(
            hearing->store->sql,
            "SELECT count(*) FROM reply WHERE phone_key = ? AND helped AND received_at > ?",
            VALUES(as_int(lookup_key_of_phone(hearing->store, reply->phone)),
                   as_int(hearing->now - HELP_INTERVAL)),
            &lately, error))
        return false;

    const GPtrArray *reminded = appointments_all(hearing->reminded);
    for (guint i = 0; i < reminded->len && lately == 0 && !reply->helped; i++) {
        Appointment *appointment = reminded->pdata[i];
        if (text_equal(appointment->contact.phone.text, reply->phone))
            reply->helped =
                plan_help(appointment, &reply->id, hearing->provider->name, hearing->now);
    }
    return true;
}

static bool answer(Hearing *hearing, Meaning meaning, GError **error)
{
    Reply *reply = &hearing->reply;
    Appointment *about = NULL;
    reply->outcome = reply_decide(meaning, appointments_all(hearing->reminded), reply->phone,
                                  hearing->now, &about);
    if (about != NULL) {
        reply->appointment_id = about->id;
        reply->start = appointment_start(about);
        reply->tenant_id = about->tenant->id;
        if (reply->outcome == REPLY_CANCELLING && !request_cancellation(hearing, about, error))
            return false;
    }

    return (!reply_deserves_help(reply->outcome) || offer_help(hearing, error)) &&
           appointments_save(hearing->reminded, error);
}

static bool start_again(Hearing *hearing, GError **error)
{
    Reply *reply = &hearing->reply;
    bool still_stopped = false;
    if (!opt_outs_start(hearing->store, reply->phone, hearing->provider->sender, error) ||
        !opt_outs_hold_for_any(hearing->store, reply->phone, hearing->tenants, &still_stopped,
                               error))
        return false;
    reply->outcome = still_stopped ? REPLY_STILL_OPTED_OUT : REPLY_OPTED_IN;
    return replan_phone(hearing->store, reply->phone, error);
}

static bool act(Hearing *hearing, CallbackKind kind, GError **error)
{
    Store *store = hearing->store;
    Reply *reply = &hearing->reply;
    Meaning meaning = reply_parse(reply->text, hearing->tenants);
    if (hearing->tenants->len == 1)
        reply->tenant_id = ((const Tenant *)hearing->tenants->pdata[0])->id;

    if (kind == CALLBACK_OPT_OUT || meaning.intent == INTENT_STOP) {
        reply->outcome =
            meaning.intent == INTENT_CANCEL ? REPLY_OPTED_OUT_BY_CANCEL : REPLY_OPTED_OUT;
        return opt_outs_stop(store, reply->phone, hearing->provider->sender, error) &&
               replan_phone(store, reply->phone, error);
    }
    if (kind == CALLBACK_OPT_IN || meaning.intent == INTENT_START)
        return start_again(hearing, error);
    bool may_be_staff =
        meaning.intent == INTENT_ACKNOWLEDGE ||
        (meaning.intent == INTENT_CONFIRM && appointments_all(hearing->reminded)->len == 0);
    PagedPhone paged = {0};
    if (may_be_staff && !alerts_acknowledge_reply(store, reply->phone, meaning.code, &paged, error))
        return false;
    if (!paged.was_paged)
        return answer(hearing, meaning, error);
    reply->outcome = paged.acknowledged ? REPLY_ACKNOWLEDGED : REPLY_UNMATCHED_ACK;
    reply->tenant_id = paged.tenant != NULL ? paged.tenant->id : NULL;
    return true;
}

static bool take_reply(Store *store, const StoredProvider *provider, const Callback *callback,
                       const char *phone, GError **error)
{
    g_autofree char *identity = g_strjoin(" ", provider->name, callback->reference, NULL);
    Hearing hearing = {.store = store, .provider = provider, .now = instant_now()};
    hearing.reply = (Reply){
        .id = callback->reference != NULL ? digest_id(crypto_hash(identity, strlen(identity)))
                                          : id_random(),
        .provider = provider->name,
        .phone = *phone != '\0' ? phone : callback->phone,
        .text = callback->text,
        .outcome = REPLY_NOT_A_PHONE,
    };
    bool known = false;
    if (!replies_has(store, &hearing.reply.id, &known, error) || known)
        return known;
    if (*phone == '\0') {
        g_autoptr(GPtrArray) nobody = g_ptr_array_new();
        if (reply_parse(callback->text, nobody).intent == INTENT_STOP)
            hearing.reply.outcome = REPLY_UNCLEAR;
        return replies_add(store, &hearing.reply, error);
    }

    g_autoptr(Appointments) reminded = lock_reminded(&hearing, error);
    hearing.reminded = reminded;
    g_autoptr(GPtrArray) tenants = reminded != NULL ? tenants_concerned(&hearing, error) : NULL;
    hearing.tenants = tenants;
    return tenants != NULL && act(&hearing, callback->kind, error) &&
           replies_add(store, &hearing.reply, error);
}

bool callbacks_take(Store *store, const StoredProvider *provider, const Callback *callback,
                    GError **error)
{
    if (callback->kind == CALLBACK_NOTHING)
        return true;
    Phone phone;
    if (!read_phone(store, provider, callback->phone, &phone, error))
        return false;
    if (callback->kind == CALLBACK_RECEIPT)
        return receipts_take(store, provider, callback, phone.text, error);
    return take_reply(store, provider, callback, phone.text, error);
}
