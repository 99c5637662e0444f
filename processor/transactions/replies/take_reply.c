#include "processor/transactions/replies/take_reply.h"

#include "common/base/text.h"
#include "processor/rules/plan/plan.h"
#include "processor/rules/plan/timing.h"
#include "processor/rules/programme/privacy.h"
#include "processor/rules/replies/reply_action.h"
#include "processor/rules/sending/duplicates.h"
#include "processor/store/appointment/appointments.h"
#include "processor/store/appointment/patient_history.h"
#include "processor/store/appointment/search.h"
#include "processor/store/database/lookup_key.h"
#include "processor/store/replies/last_words.h"
#include "processor/store/replies/opt_outs.h"
#include "processor/store/replies/replies.h"
#include "processor/store/replies/writers.h"
#include "processor/store/tenant/catalogue.h"
#include "processor/transactions/clinical/acknowledge.h"
#include "processor/transactions/replies/opt_out.h"
#include "processor/transactions/replies/reply_author.h"

#include <string.h>

#define HELP_INTERVAL DAY
#define MOST_LOCKED 50

typedef struct {
    Store *store;
    const StoredProvider *provider;
    Instant now;
    WordTime word;
    Appointments *reminded;
    bool has_more;      /* than those: too many, or some of a tenant that is set aside */
    GPtrArray *tenants; /* that it may be meant for */
    const ReplyAuthor *author;
    GPtrArray *writers; /* whom it may be from */
    Reply reply;
} IncomingReply;

/* Those that the reply's code could mean come first, so that the answer is as if all were there. */
static GPtrArray *likeliest(const IncomingReply *incoming, const GPtrArray *ids)
{
    g_autoptr(GPtrArray) nobody = g_ptr_array_new();
    Meaning meaning = reply_parse(incoming->reply.text, nobody);
    g_autoptr(GPtrArray) in_order = g_ptr_array_new();
    for (guint i = 0; i < ids->len; i++) {
        Id id = id_from_text(ids->pdata[i]);
        bool fits = text_equal(meaning.code.text, reply_code_of(&id).text);
        g_ptr_array_insert(in_order, fits ? 0 : -1, ids->pdata[i]);
    }
    return text_slice(in_order, 0, MOST_LOCKED);
}

/* Clinics may spell one person's number differently, so each of the author's counts. */
static GPtrArray *reminded_ids(const IncomingReply *incoming, GError **error)
{
    g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < incoming->author->phones->len; i++) {
        g_autoptr(GPtrArray) ids =
            patient_history_reminded(incoming->store, incoming->author->phones->pdata[i],
                                     incoming->provider->sender, incoming->now, error);
        if (ids == NULL)
            return NULL;
        for (guint j = 0; j < ids->len; j++)
            if (!g_ptr_array_find_with_equal_func(all, ids->pdata[j], g_str_equal, NULL))
                g_ptr_array_add(all, g_strdup(ids->pdata[j]));
    }
    return g_steal_pointer(&all);
}

static Appointments *lock_reminded(IncomingReply *incoming, GError **error)
{
    g_autoptr(GPtrArray) ids = reminded_ids(incoming, error);
    if (ids == NULL)
        return NULL;
    if (incoming->author->tapped.number != 0) {
        const Id *id = &incoming->author->tapped.appointment_id;
        bool is_open = g_ptr_array_find_with_equal_func(ids, id->text, g_str_equal, NULL);
        return appointments_lock_one(incoming->store, is_open ? id : &(Id){0}, error);
    }
    g_autoptr(GPtrArray) some = likeliest(incoming, ids);
    Appointments *reminded = appointments_lock(incoming->store, some, error);
    incoming->has_more = reminded != NULL && appointments_all(reminded)->len < ids->len;
    return reminded;
}

static GPtrArray *tenants_knowing(const IncomingReply *incoming, GError **error)
{
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    for (guint i = 0; i < incoming->author->phones->len; i++) {
        g_autoptr(GPtrArray) tenants = search_tenants_of_phone(
            incoming->store, incoming->author->phones->pdata[i], incoming->provider->sender, error);
        if (tenants == NULL)
            return NULL;
        for (guint j = 0; j < tenants->len; j++)
            if (!g_ptr_array_find(all, tenants->pdata[j], NULL))
                g_ptr_array_add(all, tenants->pdata[j]);
    }
    return g_steal_pointer(&all);
}

/* A stranger who writes to a clinic's own sender is that clinic's to answer. */
static GPtrArray *tenants_without_reminder(const IncomingReply *incoming, GError **error)
{
    const char *sender = incoming->provider->sender;
    g_autoptr(GPtrArray) knowing = tenants_knowing(incoming, error);
    g_autoptr(GPtrArray) users = catalogue_tenants_of_sender(incoming->store, sender);
    bool is_stranger = knowing != NULL && knowing->len == 0 && users->len == 1;
    return is_stranger ? g_steal_pointer(&users) : g_steal_pointer(&knowing);
}

static GPtrArray *tenants_concerned(const IncomingReply *incoming, GError **error)
{
    const GPtrArray *reminded = appointments_all(incoming->reminded);
    if (reminded->len == 0 || incoming->has_more)
        return tenants_without_reminder(incoming, error);
    GPtrArray *tenants = g_ptr_array_new();
    for (guint i = 0; i < reminded->len; i++) {
        const Tenant *tenant = ((const Appointment *)reminded->pdata[i])->tenant;
        if (!g_ptr_array_find(tenants, tenant, NULL))
            g_ptr_array_add(tenants, (Tenant *)tenant);
    }
    return tenants;
}

static bool has_duplicate_on(Store *store, const Appointment *appointment, bool *on, GError **error)
{
    g_autoptr(GPtrArray) own = text_split_list(appointment->id.text);
    g_autoptr(GPtrArray) ids = patient_history_namesakes(store, own, error);
    g_autoptr(Appointments) others = ids != NULL ? appointments_read(store, ids, error) : NULL;
    if (others == NULL)
        return false;
    g_autoptr(GPtrArray) duplicates = duplicates_among(appointment, appointments_all(others));
    *on = duplicates_any_on(duplicates);
    return true;
}

static bool request_cancellation(IncomingReply *incoming, Appointment *appointment, GError **error)
{
    /* One reminder may have spoken for several visits. */
    bool has_others = false;
    if (!patient_history_trip_is_on(incoming->store, appointment, timing_spoken_start(appointment),
                                    &has_others, error) ||
        (!has_others && !has_duplicate_on(incoming->store, appointment, &has_others, error)))
        return false;
    if (has_others) {
        incoming->reply.outcome = REPLY_SEVERAL_THAT_DAY;
        return true;
    }
    appointment->cancel_start = appointment_start(appointment);
    appointment->changed = true;

    plan_messages(appointment, (Occasion){.now = incoming->now, .after_change = true});
    /* No notice of a cancellation will follow, so the patient is told what to do instead. */
    if (incoming->reply.outcome == REPLY_NEEDS_NEW_DATE)
        plan_help(appointment, &incoming->reply.id, incoming->provider->name, incoming->now);
    return true;
}

/* Words that may be a private patient's leave no trace on a visit that every desk can see. */
static bool would_expose(const IncomingReply *incoming, const Appointment *visit)
{
    if (privacy_applies(visit->tenant, visit->placement))
        return false;
    for (guint i = 0; i < incoming->writers->len; i++) {
        const Writer *writer = incoming->writers->pdata[i];
        if (writer->is_private && text_equal(writer->tenant_id, visit->tenant->id))
            return true;
    }
    return false;
}

static bool offer_help(IncomingReply *incoming, GError **error)
{
    Reply *reply = &incoming->reply;
    bool helped_lately = false;
    if (!replies_helped_since(incoming->store, reply->phone, incoming->now - HELP_INTERVAL,
                              &helped_lately, error))
        return false;

    const GPtrArray *reminded = appointments_all(incoming->reminded);
    for (guint i = 0; i < reminded->len && !helped_lately && !reply->helped; i++) {
        Appointment *appointment = reminded->pdata[i];
        if (text_equal(appointment->contact.phone.text, reply->phone) &&
            !would_expose(incoming, appointment))
            reply->helped =
                plan_help(appointment, &reply->id, incoming->provider->name, incoming->now);
    }
    return true;
}

/* A "2" that is delivered after the "1" that followed it must cancel nothing. */
static bool weigh_answer(IncomingReply *incoming, const Appointment *about, GError **error)
{
    Reply *reply = &incoming->reply;
    WordOrder order = WORD_NEWEST;
    if (reply->outcome == REPLY_UNCLEAR || reply->outcome == REPLY_CHANGED)
        return true;
    if (!last_words_take_answer(incoming->store, &about->id, incoming->word, &order, error))
        return false;
    if (order != WORD_NEWEST)
        reply->outcome = order == WORD_OVERTAKEN ? REPLY_OVERTAKEN : REPLY_DOUBTFUL_TIME;
    return true;
}

static bool answer(IncomingReply *incoming, Meaning meaning, GError **error)
{
    Reply *reply = &incoming->reply;
    Appointment *about = NULL;
    reply->outcome = reply_decide(meaning, appointments_all(incoming->reminded), reply->phone,
                                  incoming->now, &about);
    if (about != NULL && incoming->author->tapped.number != 0)
        reply->outcome =
            reply_check_button(reply->outcome, about, &incoming->author->tapped.message_id);
    if (about != NULL && reply->outcome == REPLY_UNCLEAR && would_expose(incoming, about))
        about = NULL;
    if (about != NULL && incoming->has_more && meaning.code.text[0] == '\0') {
        reply->outcome = reply->outcome == REPLY_UNCLEAR ? REPLY_UNCLEAR : REPLY_AMBIGUOUS;
    } else if (about != NULL) {
        reply->appointment_id = about->id;
        reply->start = appointment_start(about);
        reply->addressee = about->addressees.current;
        reply->tenant_id = about->tenant->id;
        /* If the visit has another number by now, it may have another patient too. */
        if (text_equal(about->contact.phone.text, reply->phone)) {
            g_ptr_array_set_size(incoming->writers, 0);
            writers_add(incoming->writers, incoming->store, about);
        }
        if (!weigh_answer(incoming, about, error) ||
            (reply_asks_to_cancel(reply->outcome) && !request_cancellation(incoming, about, error)))
            return false;
    }

    bool has_buttons = channel_traits(incoming->provider->channel)->has_buttons;
    return (has_buttons || !reply_deserves_help(reply->outcome) || offer_help(incoming, error)) &&
           appointments_save(incoming->reminded, error);
}

/* Acts for each of the author's numbers that has had no later word. *order is the first one's. */
static bool take_consent(const IncomingReply *incoming, bool is_stop, WordOrder *order,
                         GError **error)
{
    Store *store = incoming->store;
    const ReplyAuthor *author = incoming->author;
    for (guint i = author->phones->len; i > 0; i--) {
        Consent consent = {author->phones->pdata[i - 1], incoming->provider->sender,
                           .word = incoming->word};
        if (!text_equal(consent.phone, author->from))
            consent.alias_key = lookup_key_of_phone(store, author->from);
        if (!last_words_take_consent(store, consent.phone, consent.sender, consent.word, is_stop,
                                     order, error) ||
            (word_is_heeded(*order, is_stop) &&
             !(is_stop ? opt_out_by_patient : opt_in_by_patient)(store, &consent, error)))
            return false;
    }
    return true;
}

static bool stop(IncomingReply *incoming, Intent intent, GError **error)
{
    WordOrder order = WORD_NEWEST;
    if (!take_consent(incoming, true, &order, error))
        return false;
    incoming->reply.outcome =
        order == WORD_OVERTAKEN ? REPLY_OVERTAKEN : reply_outcome_of_stop(intent);
    return true;
}

static bool start_again(IncomingReply *incoming, GError **error)
{
    Reply *reply = &incoming->reply;
    WordOrder order = WORD_NEWEST;
    if (!take_consent(incoming, false, &order, error))
        return false;
    if (order == WORD_OVERTAKEN) {
        reply->outcome = REPLY_OVERTAKEN;
        return true;
    }
    g_autoptr(GArray) left = opt_outs_lock(incoming->store, reply->phone, error);
    reply->outcome = REPLY_OPTED_IN;
    for (guint i = 0; left != NULL && i < left->len; i++)
        for (guint j = 0; j < incoming->tenants->len; j++)
            if (opt_out_covers(g_array_index(left, OptOutScope, i), incoming->tenants->pdata[j]))
                reply->outcome = REPLY_STILL_OPTED_OUT;
    return left != NULL;
}

static bool acknowledge_or_answer(IncomingReply *incoming, Meaning meaning, GError **error)
{
    Reply *reply = &incoming->reply;
    PagedPhone paged = {0};
    if (!acknowledge_by_reply(incoming->store, reply->phone, meaning.code, &paged, error))
        return false;
    if (!paged.was_paged)
        return answer(incoming, meaning, error);
    reply->outcome = paged.acknowledged ? REPLY_ACKNOWLEDGED : REPLY_UNMATCHED_ACK;
    reply->tenant_id = paged.tenant != NULL ? paged.tenant->id : NULL;
    return true;
}

static bool act(IncomingReply *incoming, const Callback *callback, GError **error)
{
    Reply *reply = &incoming->reply;
    Meaning meaning = reply_parse(reply->text, incoming->tenants);
    if (incoming->tenants->len == 1)
        reply->tenant_id = ((const Tenant *)incoming->tenants->pdata[0])->id;

    if (incoming->author->tapped.number != 0)
        return answer(incoming, (Meaning){.intent = callback->tapped}, error);
    if (channel_traits(incoming->provider->channel)->has_buttons)
        meaning = reply_beside_buttons(meaning);
    switch (reply_action(callback->kind, meaning.intent,
                         appointments_all(incoming->reminded)->len > 0)) {
    case ACTION_STOP:
        return stop(incoming, meaning.intent, error);
    case ACTION_START:
        return start_again(incoming, error);
    case ACTION_ACKNOWLEDGE:
        return acknowledge_or_answer(incoming, meaning, error);
    default:
        return answer(incoming, meaning, error);
    }
}

/* By SMS it is a network's or a firm's notice. On WhatsApp it is a person who hides their number.
 */
static bool take_without_phone(IncomingReply *incoming, GError **error)
{
    Reply *reply = &incoming->reply;
    g_autoptr(GPtrArray) nobody = g_ptr_array_new();
    reply->outcome = reply_outcome_without_phone(reply_parse(reply->text, nobody).intent);
    if (channel_traits(incoming->provider->channel)->hides_numbers) {
        g_autoptr(GPtrArray) users =
            catalogue_tenants_of_sender(incoming->store, incoming->provider->sender);
        reply->outcome = REPLY_UNCLEAR;
        reply->tenant_id = users->len == 1 ? ((const Tenant *)users->pdata[0])->id : NULL;
    }
    return replies_add(incoming->store, reply, NULL, error);
}

bool take_reply(Store *store, const StoredProvider *provider, const Callback *callback,
                const char *phone, GError **error)
{
    g_autofree char *identity = g_strjoin(" ", provider->name, callback->reference, NULL);
    g_auto(ReplyAuthor) author = {0};
    if (!reply_author_find(store, provider, callback, phone, &author, error))
        return false;
    IncomingReply incoming = {
        .store = store, .provider = provider, .now = instant_now(), .author = &author};
    incoming.word = (WordTime){callback->written_at, incoming.now};
    phone = author.phones->len > 0 ? author.phones->pdata[0] : "";
    incoming.reply = (Reply){
        .id = callback->reference != NULL ? digest_id(crypto_hash(identity, strlen(identity)))
                                          : id_random(),
        .provider = provider->name,
        .phone = *phone != '\0' ? phone : callback->phone,
        .text = callback->text,
    };
    bool known = false;
    if (!replies_has(store, &incoming.reply.id, &known, error) || known)
        return known;
    if (*phone == '\0')
        return take_without_phone(&incoming, error);

    g_autoptr(Appointments) reminded = lock_reminded(&incoming, error);
    incoming.reminded = reminded;
    g_autoptr(GPtrArray) tenants = reminded != NULL ? tenants_concerned(&incoming, error) : NULL;
    incoming.tenants = tenants;
    g_autoptr(GPtrArray) writers =
        tenants != NULL ? writers_find(store, author.phones, NULL, error) : NULL;
    incoming.writers = writers;
    return writers != NULL && act(&incoming, callback, error) &&
           replies_add(store, &incoming.reply, writers, error);
}
