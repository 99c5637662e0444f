#include "processor/store/callbacks.h"

#include "common/text.h"
#include "processor/rules/timing.h"
#include "processor/store/alerts.h"
#include "processor/store/attempts.h"
#include "processor/store/opt_outs.h"
#include "processor/store/receipts.h"
#include "processor/store/replan.h"
#include "processor/store/replies.h"
#include "processor/store/search.h"

#include <string.h>

#define HELP_INTERVAL DAY

typedef struct {
    Store *store;
    const StoredProvider *provider;
    Instant now;
    Records *reminded;
    GPtrArray *tenants; /* that it may be meant for */
    Reply reply;
} Hearing;

/* A gateway may leave out the +, or give the number as it is dialled in its own country. */
static Phone read_phone(const Store *store, const StoredProvider *provider, const char *written)
{
    Phone phone = {0};
    if (written == NULL || !g_regex_match_simple("^ *\\+?[0-9 ]{7,20}$", written, 0, 0))
        return phone;
    g_autoptr(GPtrArray) tenants = catalogue_tenants_of_sender(store, provider->sender);
    if (strchr(written, '+') != NULL || written[strspn(written, " ")] != '0')
        phone = phone_read(written, "ZZ");
    for (guint i = 0; i < tenants->len && phone.text[0] == '\0'; i++)
        phone = phone_read(written, ((const Tenant *)tenants->pdata[i])->region.text);
    return phone;
}

static Records *lock_reminded(const Hearing *hearing, GError **error)
{
    Store *store = hearing->store;
    g_autoptr(GPtrArray) ids = sql_query_texts(
        store->sql,
        "SELECT DISTINCT a.id FROM attempt t JOIN appointment a ON a.id = t.appointment_id"
        " JOIN message m ON m.id = t.message_id WHERE t.phone_key = ? AND t.sender = ?"
        " AND (COALESCE(t.outcome, 'unknown') IN ('accepted', 'unknown') OR t.receipt > 0)"
        " AND (a.start_at > ? OR m.start_at > ?)",
        VALUES(as_int(records_phone_key(store, hearing->reply.phone)),
               as_text(hearing->provider->sender), as_int(hearing->now - REPLY_LINGER),
               as_int(hearing->now)),
        error);
    return ids != NULL ? records_lock(store, ids, error) : NULL;
}

static GPtrArray *tenants_concerned(const Hearing *hearing, GError **error)
{
    const GPtrArray *reminded = records_all(hearing->reminded);
    if (reminded->len == 0)
        return search_tenants_of_phone(hearing->store, hearing->reply.phone,
                                       hearing->provider->sender, error);
    GPtrArray *tenants = g_ptr_array_new();
    for (guint i = 0; i < reminded->len; i++) {
        const Tenant *tenant = ((const Record *)reminded->pdata[i])->tenant;
        if (!g_ptr_array_find(tenants, tenant, NULL))
            g_ptr_array_add(tenants, (Tenant *)tenant);
    }
    return tenants;
}

static bool request_cancellation(Hearing *hearing, Record *record, GError **error)
{
    /* A clinic that books by the day sends one reminder for all of a patient's visits that day. */
    const Tenant *tenant = record->tenant;
    bool has_others = false;
    if (tenant->remind_at.set &&
        !attempts_day_still_on(hearing->store, record,
                               timing_spoken_start(tenant, record_start(record)), &has_others,
                               error))
        return false;
    if (has_others) {
        hearing->reply.outcome = REPLY_SEVERAL_THAT_DAY;
        return true;
    }
    record->cancel_start = record_start(record);
    record->changed = true;

    plan_messages(record, (Occasion){.now = hearing->now, .after_change = true});
    return true;
}

static bool offer_help(Hearing *hearing, GError **error)
{
    Reply *reply = &hearing->reply;
    int64_t lately = 0;
    if (!sql_query_int(
            hearing->store->sql,
            "SELECT count(*) FROM reply WHERE phone_key = ? AND helped AND received_at > ?",
            VALUES(as_int(records_phone_key(hearing->store, reply->phone)),
                   as_int(hearing->now - HELP_INTERVAL)),
            &lately, error))
        return false;

    const GPtrArray *reminded = records_all(hearing->reminded);
    for (guint i = 0; i < reminded->len && lately == 0 && !reply->helped; i++) {
        Record *record = reminded->pdata[i];
        if (text_equal(record->contact.phone.text, reply->phone))
            reply->helped = plan_help(record, &reply->id, hearing->provider->name, hearing->now);
    }
    return true;
}

static bool answer(Hearing *hearing, Meaning meaning, GError **error)
{
    Reply *reply = &hearing->reply;
    Record *about = NULL;
    reply->outcome =
        reply_decide(meaning, records_all(hearing->reminded), reply->phone, hearing->now, &about);
    if (about != NULL) {
        reply->appointment_id = about->id;
        reply->start = record_start(about);
        reply->tenant_id = about->tenant->id;
    }
    if (reply->outcome == REPLY_CANCELLING && !request_cancellation(hearing, about, error))
        return false;
    return (!reply_deserves_help(reply->outcome) || offer_help(hearing, error)) &&
           records_save(hearing->reminded, error);
}

static bool act(Hearing *hearing, CallbackKind kind, GError **error)
{
    Store *store = hearing->store;
    Reply *reply = &hearing->reply;
    Meaning meaning = wording_read(reply->text, hearing->tenants);
    if (hearing->tenants->len == 1)
        reply->tenant_id = ((const Tenant *)hearing->tenants->pdata[0])->id;

    if (kind == CALLBACK_OPT_OUT || meaning.intent == INTENT_STOP) {
        reply->outcome =
            meaning.intent == INTENT_CANCEL ? REPLY_OPTED_OUT_BY_CANCEL : REPLY_OPTED_OUT;
        return opt_outs_stop(store, reply->phone, hearing->provider->sender, error) &&
               replan_phone(store, reply->phone, error);
    }
    if (kind == CALLBACK_OPT_IN || meaning.intent == INTENT_START) {
        reply->outcome = REPLY_OPTED_IN;
        return opt_outs_start(store, reply->phone, hearing->provider->sender, error) &&
               replan_phone(store, reply->phone, error);
    }
    bool may_be_staff =
        meaning.intent == INTENT_ACKNOWLEDGE ||
        (meaning.intent == INTENT_CONFIRM && records_all(hearing->reminded)->len == 0);
    const Tenant *paged_for = NULL;
    if (may_be_staff &&
        !alerts_acknowledge_reply(store, reply->phone, meaning.code, &paged_for, error))
        return false;
    if (paged_for == NULL)
        return answer(hearing, meaning, error);
    reply->outcome = REPLY_ACKNOWLEDGED;
    reply->tenant_id = paged_for->id;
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
    if (*phone == '\0')
        return replies_add(store, &hearing.reply, error);

    g_autoptr(Records) reminded = lock_reminded(&hearing, error);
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
    Phone phone = read_phone(store, provider, callback->phone);
    if (callback->kind == CALLBACK_RECEIPT)
        return receipts_take(store, provider, callback, phone.text, error);
    return take_reply(store, provider, callback, phone.text, error);
}
