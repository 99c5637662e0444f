#include "processor/transactions/sending/begin_attempts.h"

#include "common/base/text.h"
#include "processor/providers/wording.h"
#include "processor/rules/appointment/told.h"
#include "processor/rules/plan/plan.h"
#include "processor/rules/sending/budget.h"
#include "processor/rules/sending/duplicates.h"
#include "processor/rules/sending/same_day.h"
#include "processor/rules/sending/series.h"
#include "processor/rules/text/compose.h"
#include "processor/store/appointment/appointments.h"
#include "processor/store/appointment/patient_history.h"
#include "processor/store/hold/holds.h"
#include "processor/store/sending/send_limits.h"
#include "processor/store/site/sites.h"

/* Time to start the attempt and to record its outcome, beyond the provider's own timeout. */
#define START_ALLOWANCE (3 * SECOND)
#define RECORDING_ALLOWANCE (7 * SECOND)
/* No circuit tells when a provider's settings can be read again. */
#define UNREADABLE_RECHECK (10 * SECOND)
/* Time alone can make a provider fit again, as when a new month renews the budget. */
#define UNFIT_RECHECK HOUR
/* People do join WhatsApp. */
#define ABSENCE_REMEMBERED (14 * DAY)

typedef struct {
    Store *store;
    ProviderCache *providers;
    GHashTable *in_flight;
    Instant now;
    SendLimits *limits;
    GHashTable *sites;
    const Doubts *doubts;
    GHashTable *begun;  /* attempts by provider, in this transaction */
    GHashTable *groups; /* of the messages begun in this transaction */
    SqlBatch *attempts;
    const GPtrArray *in_hand; /* the claims' Appointments, and those that may bear on them */
} Round;

void claim_clear(Claim *claim)
{
    claim->verdict = CLAIM_DONE;
    claim->wait_until = NEVER;
    g_clear_pointer(&claim->provider, provider_unref);
    outgoing_clear(&claim->outgoing);
}

static bool read_group_state(const Round *round, const Appointment *appointment, int64_t group,
                             GroupState *state, GError **error)
{
    *state = GROUP_SENDING;
    if (g_hash_table_contains(round->groups, &group))
        return true;
    g_autoptr(GArray) others = patient_history_group(round->store, appointment, group, error);
    *state = GROUP_FREE;
    if (others == NULL || others->len == 0)
        return others != NULL;
    g_autoptr(GArray) patients = patient_history_messages(round->store, appointment, error);
    if (patients != NULL)
        *state = same_day_state(others, patients, told_of(appointment).contradicted_at);
    return patients != NULL;
}

/* The tenant's send limits are locked, so no other worker decides about this group meanwhile. */
static bool combine_with_group(Round *round, const Appointment *appointment, Message *message,
                               GError **error)
{
    g_autofree char *group = same_day_group(appointment, message);
    message->group = vault_key(&round->store->vault, "group", appointment->tenant->id, group);
    g_autoptr(GPtrArray) duplicates = duplicates_among(appointment, round->in_hand);
    int64_t shared = duplicates_group(duplicates, appointment, message);
    message->group = shared != 0 ? shared : message->group;
    if (duplicates_forbid(duplicates, message)) {
        message_skip(message, REASON_LIKELY_DUPLICATE);
        return true;
    }
    /* A duplicate's cancellation may have been kept back only because this visit was on. */
    for (guint i = 0; message->kind == KIND_CANCELLED && i < duplicates->len; i++)
        plan_messages(duplicates->pdata[i], (Occasion){.now = round->now, .after_change = true});
    if (message->group == 0 || (shared == 0 && !same_day_may_be_shared(appointment, message)))
        return true;
    GroupState state = GROUP_FREE;
    bool day_is_on = false;
    if (!read_group_state(round, appointment, message->group, &state, error))
        return false;
    if (message_tells(message) == TELLS_IT_IS_OFF &&
        !patient_history_trip_is_on(round->store, appointment, message->start, &day_is_on, error))
        return false;
    same_day_combine(message, state, day_is_on, round->now);
    return true;
}

static void begin(Round *round, Claim *claim, const Appointment *appointment, Message *message,
                  int segments)
{
    const Provider *provider = claim->provider;
    Outgoing *outgoing = &claim->outgoing;
    claim->verdict = CLAIM_SEND;
    claim->latest_start = instant_monotonic() + START_ALLOWANCE;
    attempt_begin(message, provider->name, round->now,
                  round->now + START_ALLOWANCE + provider->timeout + RECORDING_ALLOWANCE);
    message->is_recallable = provider->type->recall != NULL;
    message->despite =
        message->by_hand ? REASON_NONE : doubts_waived(round->doubts, appointment->tenant->shard);
    message->claim = (int64_t)g_random_int() << 31 ^ g_random_int();
    claim->ending = (Ending){.job = claim->job, .claim = message->claim, .segments = segments};
    outgoing->id = message->id;
    outgoing->tenant_id = g_strdup(appointment->tenant->id);
    outgoing->appointment_uuid = g_strdup(appointment->uuid);
    outgoing->kind = kind_name(message->kind);
    outgoing->expires_at = message->expires_at;
    outgoing->attempt = message->attempts;
    outgoing->receipt_url =
        provider_callback_url(provider, round->store->config->public_url, "receipt");
    if (channel_traits(provider->type->channel)->has_subject)
        outgoing->subject = compose_text(appointment, "subject", message->start, round->now);
    attempt_rows_add(round->attempts, round->store, appointment, message, segments,
                     &provider->price, outgoing->to, outgoing->text);
    send_limits_spend(round->limits, appointment->tenant, segments);
    int begun = GPOINTER_TO_INT(g_hash_table_lookup(round->begun, provider));
    g_hash_table_insert(round->begun, (void *)provider, GINT_TO_POINTER(begun + 1));
    if (message->group != 0)
        g_hash_table_add(round->groups, &message->group);
}

static CircuitAnswer ask(const Round *round, const Provider *provider, const Message *message,
                         Instant *again)
{
    int in_flight = GPOINTER_TO_INT(g_hash_table_lookup(round->in_flight, provider->name));
    int begun = GPOINTER_TO_INT(g_hash_table_lookup(round->begun, provider));
    Circuit *circuit = send_limits_circuit(round->limits, provider->name);
    *again = NEVER;
    if (text_equal(message->provider, provider->name) &&
        circuit_saves_probe(circuit, message->refused_at, round->now))
        return CIRCUIT_SHUT;
    if (in_flight + begun >= provider->concurrency && !circuit_is_open(circuit))
        return CIRCUIT_BUSY;
    Duration spacing = MAX(provider->interval, provider->rate > 0 ? SECOND / provider->rate : 0);
    return circuit_ask(circuit, spacing, provider->timeout, round->now, again);
}

/* Words the message for the provider, or says why that cannot carry it. */
static bool fit(const Round *round, Claim *claim, const Provider *provider,
                const Appointment *appointment, const Message *message, Reason *unfit,
                GError **error)
{
    Outgoing *outgoing = &claim->outgoing;
    const Tenant *tenant = appointment->tenant;
    bool is_absent = false;
    *unfit = REASON_NO_TEMPLATE;
    if (!wording_for(provider, appointment, message, round->now, outgoing))
        return true;
    if (outgoing->approved != NULL &&
        !attempts_found_absent(round->store, provider->name, appointment->contact.phone.text,
                               round->now - ABSENCE_REMEMBERED, &is_absent, error))
        return false;
    *unfit = is_absent ? REASON_NOT_ON_WHATSAPP : REASON_NONE;
    if (!budget_allows(tenant, send_limits_segments_used(round->limits, tenant),
                       channel_segments(provider->type->channel, outgoing->text)))
        *unfit = REASON_OVER_BUDGET;
    return message->attempts == 0 || !provider->idempotent ||
           attempts_last_undelivered(round->store, &message->id, &outgoing->undelivered, error);
}

/* A provider that is merely busy is waited for. One that is shut is passed over for the next. */
static bool route(Round *round, Claim *claim, const Appointment *appointment, Message *message,
                  GError **error)
{
    g_autoptr(GPtrArray) candidates =
        message_rules_route(appointment->rules, &appointment->contact, message->route);
    g_autoptr(GPtrArray) shut = g_ptr_array_new();
    bool any_unreadable = false;
    Reason unfit = REASON_OVER_BUDGET;
    Instant look_again_at = message->expires_at;
    for (guint i = 0; i < candidates->len; i++) {
        const StoredProvider *stored = candidates->pdata[i];
        if (message->maybe_sent && !text_equal(stored->name, message->provider))
            continue;
        Provider *provider = provider_cache_get(round->providers, stored, round->store->loads);
        if (provider != NULL && !fit(round, claim, provider, appointment, message, &unfit, error))
            return false;
        if (provider != NULL && unfit != REASON_NONE) {
            look_again_at = round->now + UNFIT_RECHECK;
            continue;
        }
        Instant again = NEVER;
        CircuitAnswer answer =
            provider != NULL ? ask(round, provider, message, &again) : CIRCUIT_SHUT;
        if (answer == CIRCUIT_SHUT) {
            g_ptr_array_add(shut, stored->name);
            any_unreadable = any_unreadable || provider == NULL;
            continue;
        }
        claim->provider = provider_ref(provider);
        claim->outgoing.to = g_strdup(channel_address(stored->channel, &appointment->contact));
        claim->verdict = CLAIM_WAIT;
        claim->wait_until = again;
        if (answer == CIRCUIT_GO)
            begin(round, claim, appointment, message,
                  channel_segments(stored->channel, claim->outgoing.text));
        return true;
    }
    g_autofree char *names = text_join(shut, ",");
    if (any_unreadable)
        message_defer(message, REASON_PROVIDER_UNAVAILABLE, round->now + UNREADABLE_RECHECK);
    else if (shut->len > 0)
        message_park(message, names, look_again_at);
    else
        message_skip(message, unfit);
    return true;
}

static bool is_due(const Message *message, Instant now)
{
    return message_is_waiting(message) && message->wake_at <= now;
}

static bool claim_one(Round *round, Claim *claim, Appointment *appointment, GError **error)
{
    Message *message = appointment_find_message(appointment, &claim->job.message_id);
    if (message == NULL || !message_is_waiting(message))
        return true;
    const Site *site = sites_find(round->sites, appointment->tenant->id);
    const Doubts *doubts = round->doubts;
    if (doubts_put_back(doubts, appointment, site, message))
        return true;
    int shard = appointment->tenant->shard;
    bool silent =
        site_is_out_of_touch(site, shard_progress(&doubts->inbound, shard).caught_up_at) ||
        doubts_waived(doubts, shard) == REASON_BROKER_UNREACHABLE;
    plan_messages(appointment,
                  (Occasion){.now = round->now, .site_silent = silent && !message->by_hand});
    if (is_due(message, round->now) && !combine_with_group(round, appointment, message, error))
        return false;
    if (!is_due(message, round->now))
        return true;
    g_autoptr(GPtrArray) covered = series_arrange(appointment, message, round->in_hand, doubts);
    if (is_due(message, round->now) && !route(round, claim, appointment, message, error))
        return false;
    if (claim->verdict == CLAIM_SEND)
        series_cover(covered, message);
    if (claim->verdict == CLAIM_WAIT)
        message->waiting_for = REASON_PROVIDER_UNAVAILABLE;
    return true;
}

static GHashTable *read_watched_sites(Store *store, const Appointments *appointments,
                                      GError **error)
{
    g_autoptr(GPtrArray) ids = g_ptr_array_new();
    const GPtrArray *all = appointments_all(appointments);
    for (guint i = 0; i < all->len; i++) {
        const Appointment *appointment = all->pdata[i];
        if (appointment->tenant->hold_when_silent || appointment->changed_at != NEVER)
            g_ptr_array_add(ids, appointment->tenant->id);
    }
    return ids->len > 0 ? sites_read(store, ids, error) : g_hash_table_new(g_str_hash, g_str_equal);
}

static Appointments *lock_visits(Store *store, const GPtrArray *claims, GError **error)
{
    g_autoptr(GPtrArray) ids = g_ptr_array_new();
    g_autoptr(GPtrArray) message_ids = g_ptr_array_new();
    for (guint i = 0; i < claims->len; i++) {
        Claim *claim = claims->pdata[i];
        g_ptr_array_add(ids, claim->job.appointment_id.text);
        g_ptr_array_add(message_ids, claim->job.message_id.text);
    }
    g_autoptr(GPtrArray) series = patient_history_series(store, message_ids, instant_now(), error);
    if (series == NULL)
        return NULL;
    g_ptr_array_extend(ids, series, NULL, NULL);
    g_autoptr(GPtrArray) namesakes = patient_history_namesakes(store, ids, error);
    if (namesakes == NULL)
        return NULL;
    g_ptr_array_extend(ids, namesakes, NULL, NULL);
    return appointments_lock(store, ids, error);
}

bool begin_attempts(Store *store, const GPtrArray *claims, ProviderCache *providers,
                    GHashTable *in_flight, GError **error)
{
    for (guint i = 0; i < claims->len; i++)
        claim_clear(claims->pdata[i]);
    g_auto(Doubts) doubts = {0};
    g_autoptr(Appointments) appointments = lock_visits(store, claims, error);
    g_autoptr(SendLimits) limits =
        appointments != NULL
            ? send_limits_lock(store, appointments_all(appointments), instant_now(), error)
            : NULL;
    g_autoptr(GHashTable) sites =
        limits != NULL ? read_watched_sites(store, appointments, error) : NULL;
    if (sites == NULL || !holds_read_doubts(store, &doubts, error))
        return false;
    g_autoptr(GHashTable) begun = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) groups = g_hash_table_new(g_int64_hash, g_int64_equal);
    g_autoptr(SqlBatch) attempts = attempt_rows_new(store);
    Round round = {
        .store = store,
        .providers = providers,
        .in_flight = in_flight,
        .now = doubts.now,
        .limits = limits,
        .sites = sites,
        .doubts = &doubts,
        .begun = begun,
        .groups = groups,
        .attempts = attempts,
        .in_hand = appointments_all(appointments),
    };
    for (guint i = 0; i < claims->len; i++) {
        Claim *claim = claims->pdata[i];
        Appointment *appointment = appointments_find(appointments, &claim->job.appointment_id);
        if (appointment != NULL && !claim_one(&round, claim, appointment, error))
            return false;
    }
    return appointments_save(appointments, error) && send_limits_save(limits, error) &&
           sql_batch_finish(attempts, error);
}
