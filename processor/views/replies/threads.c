#include "processor/views/replies/threads.h"

#include "common/base/text.h"
#include "processor/rules/replies/advice.h"
#include "processor/store/appointment/appointments.h"
#include "processor/store/appointment/search.h"
#include "processor/views/appointment/visits.h"

#include <inttypes.h>

#define MOST_VISITS 5000 /* of all the numbers together */
#define VISITS_SHOWN 3   /* in a thread that names none */

typedef struct {
    char *key;
    const Appointment
        *patient;       /* a visit of theirs; NULL if the number is several's, or nobody's */
    GPtrArray *replies; /* newest first */
    GPtrArray *held;    /* the visits that have its number, latest first */
    GPtrArray *shown;   /* the visits that it is about */
} Thread;

typedef struct {
    GPtrArray *replies;
    Appointments *visits;
    GHashTable *by_phone; /* "tenant number" to an array of visits */
    GPtrArray *threads;
} Gathering;

static void thread_free(void *data)
{
    Thread *thread = data;
    g_free(thread->key);
    g_ptr_array_unref(thread->replies);
    g_ptr_array_unref(thread->held);
    g_ptr_array_unref(thread->shown);
    g_free(thread);
}

static void gathering_clear(Gathering *gathering)
{
    g_clear_pointer(&gathering->threads, g_ptr_array_unref);
    g_clear_pointer(&gathering->by_phone, g_hash_table_unref);
    g_clear_pointer(&gathering->replies, g_ptr_array_unref);
    appointments_free(gathering->visits);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Gathering, gathering_clear)

static char *phone_key(const char *tenant_id, const char *phone)
{
    return g_strjoin(" ", tenant_id != NULL ? tenant_id : "", phone, NULL);
}

static void add_once(GPtrArray *array, const void *item)
{
    if (item != NULL && !g_ptr_array_find(array, item, NULL))
        g_ptr_array_add(array, (void *)item);
}

static bool read_visits(Gathering *gathering, Store *store, ReplyFilter filter, GError **error)
{
    const Search search = {.tenant_id = filter.tenant_id,
                           .phones = filter.phones,
                           .hidden = filter.hidden,
                           .latest_first = true,
                           .limit = MOST_VISITS};
    g_autoptr(GPtrArray) held = search_appointment_ids(store, &search, error);
    if (held == NULL)
        return false;
    g_autoptr(GPtrArray) ids = text_slice(held, 0, held->len);
    for (guint i = 0; i < gathering->replies->len; i++)
        g_ptr_array_add(ids, ((Reply *)gathering->replies->pdata[i])->appointment_id.text);
    gathering->visits = appointments_read(store, ids, error);
    gathering->by_phone =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; gathering->visits != NULL && i < held->len; i++) {
        Id id = id_from_text(held->pdata[i]);
        Appointment *visit = appointments_find(gathering->visits, &id);
        if (visit == NULL)
            continue;
        g_autofree char *key = phone_key(visit->tenant->id, visit->contact.phone.text);
        if (!g_hash_table_contains(gathering->by_phone, key))
            g_hash_table_insert(gathering->by_phone, g_strdup(key), g_ptr_array_new());
        g_ptr_array_add(g_hash_table_lookup(gathering->by_phone, key), visit);
    }
    return gathering->visits != NULL;
}

static bool is_same_patient(const Appointment *one, const Appointment *other)
{
    g_autofree char *first = appointment_patient_identity(one);
    g_autofree char *second = appointment_patient_identity(other);
    return text_equal(first, second);
}

/* A reply from a number that has since been corrected was not the patient's. */
static const Appointment *writer_of(const Reply *reply, const Appointment *about,
                                    const GPtrArray *held)
{
    if (about != NULL)
        return reply->addressee == about->addressees.current ? about : NULL;
    for (guint i = 1; held != NULL && i < held->len; i++)
        if (!is_same_patient(held->pdata[0], held->pdata[i]))
            return NULL;
    return held != NULL ? held->pdata[0] : NULL;
}

static void file_reply(Gathering *gathering, GHashTable *by_key, Reply *reply)
{
    g_autofree char *number = phone_key(reply->tenant_id, reply->phone);
    const GPtrArray *held = g_hash_table_lookup(gathering->by_phone, number);
    const Appointment *about = appointments_find(gathering->visits, &reply->appointment_id);
    const Appointment *patient = writer_of(reply, about, held);
    g_autofree char *key =
        patient != NULL ? appointment_patient_identity(patient) : g_strdup(number);
    Thread *thread = g_hash_table_lookup(by_key, key);
    if (thread == NULL) {
        thread = g_new(Thread, 1);
        *thread = (Thread){g_steal_pointer(&key), patient, g_ptr_array_new(), g_ptr_array_new(),
                           g_ptr_array_new()};
        g_ptr_array_add(gathering->threads, thread);
        g_hash_table_insert(by_key, thread->key, thread);
    }
    g_ptr_array_add(thread->replies, reply);
    add_once(thread->shown, about);
    for (guint i = 0; held != NULL && i < held->len; i++)
        if (patient == NULL || is_same_patient(patient, held->pdata[i]))
            add_once(thread->held, held->pdata[i]);
}

static GPtrArray *advice_for(const Gathering *gathering, const Thread *thread)
{
    GPtrArray *advice = g_ptr_array_new();
    g_autoptr(GPtrArray) judged = g_ptr_array_new();
    for (guint i = 0; i < thread->replies->len; i++) {
        const Reply *reply = thread->replies->pdata[i];
        const Appointment *about = appointments_find(gathering->visits, &reply->appointment_id);
        bool is_request = about != NULL && reply_is_about_cancelling(reply->outcome);
        if (is_request ? g_ptr_array_find(judged, about, NULL) : !reply->needs_staff)
            continue;
        add_once(judged, is_request ? about : NULL);
        add_once(advice, g_intern_string(reply_advice(reply->outcome, about, instant_now())));
    }
    if (advice->len > 1)
        g_ptr_array_remove(advice, (char *)g_intern_string(ADVICE_SETTLED));
    return advice;
}

static bool needs_staff(const Thread *thread)
{
    for (guint i = 0; i < thread->replies->len; i++)
        if (((const Reply *)thread->replies->pdata[i])->needs_staff)
            return true;
    return false;
}

static void give_answers(const Appointment *visit, const char *thread_id, RowSink sink)
{
    for (guint i = 0; i < visit->answers->len; i++) {
        const StaffAnswer *answer = visit->answers->pdata[i];
        const Message *message = appointment_find_message(visit, &answer->message_id);
        if (message != NULL && appointment_addresses(visit, message))
            SINK_ROW(sink, {"threadId", as_text(thread_id)}, {"id", as_text(message->id.text)},
                     {"at", as_time(message->ready_at)}, {"by", as_text(answer->by)},
                     {"text", as_text(answer->text)},
                     {"state", as_text(state_name(message->state))},
                     {"reason", as_text(reason_name(message->reason))},
                     {"needsStaff", as_bool(false)}, {"closedBy", as_text(NULL)});
    }
}

static void give_entries(const Thread *thread, const char *thread_id, RowSink sink)
{
    for (guint i = 0; i < thread->replies->len; i++) {
        const Reply *reply = thread->replies->pdata[i];
        SINK_ROW(sink, {"threadId", as_text(thread_id)}, {"id", as_text(reply->id.text)},
                 {"at", as_time(reply->received_at)}, {"by", as_text(NULL)},
                 {"text", as_text(reply->text)}, {"state", as_text(NULL)},
                 {"reason", as_text(NULL)}, {"needsStaff", as_bool(reply->needs_staff)},
                 {"closedBy", as_text(reply->closed_by)});
    }
    for (guint i = 0; i < thread->held->len; i++)
        give_answers(thread->held->pdata[i], thread_id, sink);
}

/* Adds the ids of its visits to `wanted`, if it is taken. */
static void give_thread(const Store *store, const Gathering *gathering, const Thread *thread,
                        const ThreadSinks *sinks, GPtrArray *wanted)
{
    static const Facts NOBODY;
    const Reply *last = thread->replies->pdata[0];
    const Facts *facts = thread->patient != NULL ? &thread->patient->facts : &NOBODY;
    const GPtrArray *shown = thread->shown->len > 0 ? thread->shown : thread->held;
    guint count = shown == thread->shown ? shown->len : MIN(shown->len, VISITS_SHOWN);
    g_autoptr(GPtrArray) uuids = g_ptr_array_new();
    for (guint i = 0; i < count; i++)
        g_ptr_array_add(uuids, ((Appointment *)shown->pdata[i])->uuid);
    g_autoptr(GPtrArray) advice = advice_for(gathering, thread);
    g_autofree char *id =
        g_strdup_printf("%" PRIx64, vault_key(&store->vault, "thread", "", thread->key));
    if (!sinks->take_thread(
            sinks->context,
            FIELDS({"id", as_text(id)}, {"tenantId", as_text(last->tenant_id)},
                   {"from", as_text(last->phone)}, {"patientName", as_text(facts->patient_name)},
                   {"patientIdentifier", as_text(facts->patient_identifier)},
                   {"lastAt", as_time(last->received_at)}, {"lastText", as_text(last->text)},
                   {"needsStaff", as_bool(needs_staff(thread))}, {"advice", as_texts(advice)},
                   {"appointmentUuids", as_texts(uuids)})))
        return;
    give_entries(thread, id, sinks->entries);
    for (guint i = 0; i < count; i++)
        add_once(wanted, ((Appointment *)shown->pdata[i])->id.text);
}

/* A sender that is no phone has no key, and is found by nothing but its own reply. */
static bool read_replies(Gathering *gathering, Store *store, GPtrArray *picked, ReplyFilter filter,
                         GError **error)
{
    gathering->replies = replies_read(store, filter, error);
    if (gathering->replies == NULL)
        return false;
    g_autoptr(GHashTable) found = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < gathering->replies->len; i++)
        g_hash_table_add(found, ((Reply *)gathering->replies->pdata[i])->id.text);
    for (guint i = picked->len; i > 0; i--)
        if (!g_hash_table_contains(found, ((Reply *)picked->pdata[i - 1])->id.text))
            g_ptr_array_add(gathering->replies, g_ptr_array_steal_index(picked, i - 1));
    return true;
}

bool threads_list(Store *store, ReplyFilter filter, const ThreadSinks *sinks, GError **error)
{
    g_autoptr(GPtrArray) picked = replies_read(store, filter, error);
    if (picked == NULL)
        return false;
    g_autoptr(GPtrArray) phones = g_ptr_array_new();
    for (guint i = 0; i < picked->len; i++)
        add_once(phones, ((Reply *)picked->pdata[i])->phone);
    if (phones->len == 0)
        return true;
    const ReplyFilter whole = {
        .tenant_id = filter.tenant_id, .all = true, .phones = phones, .hidden = filter.hidden};
    g_auto(Gathering) gathering = {.threads = g_ptr_array_new_with_free_func(thread_free)};
    if (!read_replies(&gathering, store, picked, whole, error) ||
        !read_visits(&gathering, store, whole, error))
        return false;

    g_autoptr(GHashTable) by_key = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < gathering.replies->len; i++)
        if (((Reply *)gathering.replies->pdata[i])->phone != NULL)
            file_reply(&gathering, by_key, gathering.replies->pdata[i]);
    g_autoptr(GPtrArray) wanted = g_ptr_array_new();
    for (guint i = 0; i < gathering.threads->len; i++)
        if (filter.all || needs_staff(gathering.threads->pdata[i]))
            give_thread(store, &gathering, gathering.threads->pdata[i], sinks, wanted);
    return wanted->len == 0 || visits_list(store, wanted, false, sinks->visits, error);
}
