#include "processor/transactions/begin_attempts.h"

#include "common/base/text.h"
#include "processor/rules/text/compose.h"
#include "processor/rules/text/segments.h"
#include "processor/store/send_limits.h"
#include "processor/store/sites.h"

#include <inttypes.h>

/* Time to start the call and to record its outcome, beyond the provider's own timeout. */
#define START_ALLOWANCE (3 * SECOND)
#define RECORDING_ALLOWANCE (7 * SECOND)
#define GROUP_RECHECK SECOND

typedef struct {
    Store *store;
    const Claiming *claiming;
    Instant now;
    Meters *meters;
    GHashTable *sites;
    Instant caught_up_at;
    GHashTable *begun;  /* calls by provider, in this transaction */
    GHashTable *groups; /* of the messages begun in this transaction */
    SqlBatch *attempts;
} Round;

static void claim_reset(Claim *claim)
{
    claim->verdict = CLAIM_DONE;
    claim->hold_until = NEVER;
    g_clear_pointer(&claim->provider, provider_unref);
    outgoing_clear(&claim->outgoing);
}

void claim_free(Claim *claim)
{
    claim_reset(claim);
    g_free(claim->ticket);
    g_free(claim);
}

static int64_t group_of(const Round *round, const Record *record, const Message *message)
{
    if (!record->tenant->remind_at.set || record->facts.patient_uuid == NULL ||
        message->kind == KIND_REPLY)
        return 0;
    g_autofree char *sameness =
        g_strdup_printf("%s %s %" PRId64 " %" PRId64, record->facts.patient_uuid,
                        kind_name(message->kind), message->start, message->offset);
    return vault_key(&round->store->vault, "group", record->tenant->id, sameness);
}

/* Where a clinic books by the day, one message speaks for all of a patient's appointments that day.
 */
static bool combine_with_group(Round *round, const Record *record, Message *message, GError **error)
{
    message->group = group_of(round, record, message);
    if (message->group == 0)
        return true;
    GroupState state = GROUP_SENDING;
    bool day_still_on = false;
    if (!g_hash_table_contains(round->groups, &message->group) &&
        !attempts_group_state(round->store, record, message->group, &state, error))
        return false;
    if (message->kind == KIND_CANCELLED &&
        !attempts_day_still_on(round->store, record, message->start, &day_still_on, error))
        return false;
    if (state == GROUP_TOLD || day_still_on) {
        message_skip(message, REASON_COMBINED);
        message->attempted_at = round->now;
    } else if (state == GROUP_SENDING) {
        message_defer(message, REASON_NONE, round->now + GROUP_RECHECK);
    }
    return true;
}

static void begin(Round *round, Claim *claim, const Record *record, Message *message, int segments)
{
    const Provider *provider = claim->provider;
    Outgoing *outgoing = &claim->outgoing;
    claim->verdict = CLAIM_CALL;
    claim->latest_start = instant_monotonic() + START_ALLOWANCE;
    attempt_begin(message, provider->name, round->now,
                  round->now + START_ALLOWANCE + provider->timeout + RECORDING_ALLOWANCE);
    message->claim = (int64_t)g_random_int() << 31 ^ g_random_int();
    claim->ending =
        (Ending){.job = claim->ticket->job, .claim = message->claim, .segments = segments};
    outgoing->id = message->id;
    outgoing->tenant_id = g_strdup(record->tenant->id);
    outgoing->appointment_uuid = g_strdup(record->uuid);
    outgoing->kind = kind_name(message->kind);
    outgoing->expires_at = message->expires_at;
    outgoing->attempt = message->attempts;
    outgoing->receipt_url =
        provider_callback_url(provider, round->store->config->public_url, "receipt");
    if (provider->type->by_email)
        outgoing->subject =
            compose_text(record->tenant, &record->facts, "subject", message->start, round->now);
    attempt_rows_add(round->attempts, round->store, record, message, segments, outgoing->to,
                     outgoing->text);
    meters_spend(round->meters, record->tenant, segments);
    int begun = GPOINTER_TO_INT(g_hash_table_lookup(round->begun, provider));
    g_hash_table_insert(round->begun, (void *)provider, GINT_TO_POINTER(begun + 1));
    if (message->group != 0)
        g_hash_table_add(round->groups, &message->group);
}

static GateAnswer ask(const Round *round, const Provider *provider, Instant *again)
{
    const Lane *lane = lanes_get(round->claiming->lanes, provider->name);
    int begun = GPOINTER_TO_INT(g_hash_table_lookup(round->begun, provider));
    Gate *gate = meters_gate(round->meters, provider->name);
    *again = NEVER;
    if (lane->in_flight + begun >= provider->concurrency && !gate_is_open_circuit(gate))
        return GATE_BUSY;
    return gate_ask(gate, provider->rate, provider->timeout, round->now, again);
}

static bool within_budget(const Round *round, const Tenant *tenant, int segments)
{
    return segments == 0 || tenant->monthly_budget == 0 ||
           meters_segments_used(round->meters, tenant) + segments <= tenant->monthly_budget;
}

/* A provider that is merely busy is waited for. One that is shut is passed over for the next. */
static void route(Round *round, Claim *claim, const Record *record, Message *message)
{
    const Tenant *tenant = record->tenant;
    Contact contact = record->contact;
    g_autoptr(GPtrArray) candidates =
        catalogue_route(round->store, tenant, &contact, message->route);

    Instant reopens = INSTANT_MAX;
    for (guint i = 0; i < candidates->len; i++) {
        const StoredProvider *stored = candidates->pdata[i];
        g_free(claim->outgoing.text);
        claim->outgoing.text = compose_message(record, message, stored->takes_replies, round->now);
        int segments = stored->by_email ? 0 : segments_count(claim->outgoing.text);
        if ((message->maybe_sent && !text_equal(stored->name, message->provider)) ||
            !within_budget(round, tenant, segments))
            continue;
        Provider *provider =
            provider_cache_get(round->claiming->providers, round->store, stored->name);
        Instant again = round->now + MINUTE;
        GateAnswer answer = provider != NULL ? ask(round, provider, &again) : GATE_SHUT;
        if (answer == GATE_SHUT) {
            reopens = MIN(reopens, again);
            continue;
        }
        claim->provider = provider_ref(provider);
        claim->outgoing.to = g_strdup(stored->by_email ? contact.email : contact.phone.text);
        claim->verdict = CLAIM_HOLD;
        claim->hold_until = again;
        if (answer == GATE_GO)
            begin(round, claim, record, message, segments);
        return;
    }
    if (reopens != INSTANT_MAX)
        message_defer(message, REASON_PROVIDER_UNAVAILABLE, reopens);
    else
        message_skip(message, REASON_OVER_BUDGET);
}

static bool is_due(const Message *message, Instant now)
{
    return message_is_waiting(message) && message->wake_at <= now;
}

static bool claim_one(Round *round, Claim *claim, Record *record, GError **error)
{
    Message *message = record_find_message(record, &claim->ticket->job.message_id);
    if (message == NULL || !message_is_waiting(message))
        return true;
    const Site *site = sites_find(round->sites, record->tenant->id);
    bool silent = site_state(site, round->caught_up_at) == SITE_SILENT;
    plan_messages(record, (Occasion){.now = round->now, .site_silent = silent});
    if (is_due(message, round->now) && !combine_with_group(round, record, message, error))
        return false;
    if (is_due(message, round->now))
        route(round, claim, record, message);
    if (claim->verdict == CLAIM_HOLD)
        message->waiting_for = REASON_PROVIDER_UNAVAILABLE;
    return true;
}

static GHashTable *read_watched_sites(Store *store, const Records *records, Instant *caught_up_at,
                                      GError **error)
{
    g_autoptr(GPtrArray) ids = g_ptr_array_new();
    const GPtrArray *all = records_all(records);
    for (guint i = 0; i < all->len; i++) {
        const Tenant *tenant = ((const Record *)all->pdata[i])->tenant;
        if (tenant->hold_when_silent)
            g_ptr_array_add(ids, tenant->id);
    }
    if (ids->len == 0)
        return g_hash_table_new(g_str_hash, g_str_equal);
    return sites_caught_up_at(store, caught_up_at, error) ? sites_read(store, ids, error) : NULL;
}

bool claim_all(Store *store, void *context, GError **error)
{
    const Claiming *claiming = context;
    const GPtrArray *claims = claiming->claims;
    g_autoptr(GPtrArray) ids = g_ptr_array_new();
    for (guint i = 0; i < claims->len; i++) {
        Claim *claim = claims->pdata[i];
        claim_reset(claim);
        g_ptr_array_add(ids, claim->ticket->job.appointment_id.text);
    }
    Round round = {.store = store, .claiming = claiming};
    g_autoptr(Records) records = records_lock(store, ids, error);
    g_autoptr(Meters) meters =
        records != NULL ? meters_lock(store, records, instant_now(), error) : NULL;
    g_autoptr(GHashTable) sites =
        meters != NULL ? read_watched_sites(store, records, &round.caught_up_at, error) : NULL;
    if (sites == NULL)
        return false;
    g_autoptr(GHashTable) begun = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) groups = g_hash_table_new(g_int64_hash, g_int64_equal);
    g_autoptr(SqlBatch) attempts = attempt_rows_new(store);
    round = (Round){store, claiming, instant_now(), meters, sites, round.caught_up_at,
                    begun, groups,   attempts};
    for (guint i = 0; i < claims->len; i++) {
        Claim *claim = claims->pdata[i];
        Record *record = records_find(records, &claim->ticket->job.appointment_id);
        if (record != NULL && !claim_one(&round, claim, record, error))
            return false;
    }
    return records_save(records, error) && meters_save(meters, error) &&
           sql_batch_finish(attempts, error);
}
