/* Sealed events like an agent's, made before the clock starts, and the bare publisher of them. */
#include "tests/bench/bench.h"

#include "common/base/file.h"
#include "common/protocol/envelope.h"
#include "common/protocol/heartbeat.h"
#include "common/protocol/routing.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    char *routing_key;
    GBytes *body;
} Prepared;

char *series_uuid(Series series, int64_t number)
{
    /* It tells the provider's log when the reminder was due. */
    return g_strdup_printf("%s-%" PRId64 "-%" PRId64, series.prefix, number,
                           series.due_at + number * series.spacing);
}

GBytes *series_event(Series series, int64_t number, const char *tenant_id, EventType type)
{
    Instant now = instant_now();
    Instant due_at = series.due_at + number * series.spacing;
    g_autofree char *uuid = series_uuid(series, number);
    g_autofree char *phone = g_strdup_printf("07%08" PRId64, number);
    Id patient = digest_id(crypto_hash(uuid, strlen(uuid)));
    Id event_id = id_random();
    const Event event = {
        .type = type,
        .appointment_uuid = uuid,
        .timestamp = {.at = now},
        .facts = {.patient_uuid = patient.text,
                  .patient_name = (char *)"Patient With A Name",
                  .phone = phone,
                  .start = {.at = due_at + DAY},
                  /* One that ended in the last minute of a day would be an all-day visit. */
                  .end = {.at = due_at - due_at % HOUR + DAY + 2 * HOUR},
                  .service = (char *)"General Medicine",
                  .status = (char *)(type == EVENT_CANCELLED ? "Cancelled" : "Scheduled"),
                  .patient_identifier = patient.text + 22,
                  .location = (char *)"Outpatients",
                  .patient_state = PATIENT_ACTIVE},
        .schema_version = EVENT_SCHEMA_VERSION,
        .event_id = event_id.text,
        .agent_id = patient.text,
        .sequence = type,
    };
    return event_format(&event, tenant_id);
}

static Series series_of(const Options *options)
{
    return (Series){options->prefix, options->due_at, options->spacing};
}

static void load_tenant_clear(void *data)
{
    LoadTenant *tenant = data;
    g_free(tenant->id);
    g_free(tenant->broker_url);
}

GArray *load_tenants(const Options *options, GError **error)
{
    g_autofree char *text = file_read_text(options->tenants, G_MAXINT, error);
    if (text == NULL)
        return NULL;
    g_auto(GStrv) lines = g_strsplit(g_strstrip(text), "\n", -1);
    g_autoptr(GArray) tenants = g_array_new(FALSE, FALSE, sizeof(LoadTenant));
    g_array_set_clear_func(tenants, load_tenant_clear);
    for (char **line = lines; *line != NULL; line++) {
        g_auto(GStrv) words = g_strsplit(*line, " ", -1);
        Key key;
        if (!key_parse(words[1], &key, error))
            return NULL;
        const LoadTenant tenant = {g_strdup(words[0]), key, g_strdup(words[2])};
        g_array_append_val(tenants, tenant);
    }
    return g_steal_pointer(&tenants);
}

bool load_publish(Broker *broker, const Options *options, const LoadTenant *tenant,
                  const char *event_name, GBytes *plain, GError **error)
{
    g_autofree char *routing_key = routing_key_format(tenant->id, event_name);
    g_autoptr(GBytes) body = envelope_seal(&tenant->key, routing_key, plain);
    return broker_publish(broker, options->exchange, routing_key, body, 0, error);
}

static void prepared_clear(void *data)
{
    Prepared *prepared = data;
    g_free(prepared->routing_key);
    g_bytes_unref(prepared->body);
}

static GArray *prepare(const Options *options, const GArray *tenants)
{
    GArray *events = g_array_new(FALSE, FALSE, sizeof(Prepared));
    g_array_set_clear_func(events, prepared_clear);
    for (int64_t number = options->first; number < options->first + options->count; number++) {
        const LoadTenant *tenant = &g_array_index(tenants, LoadTenant, number % tenants->len);
        g_autoptr(GBytes) plain =
            series_event(series_of(options), number, tenant->id, EVENT_CREATED);
        Prepared prepared = {.routing_key = routing_key_format(tenant->id, "CREATED")};
        prepared.body = envelope_seal(&tenant->key, prepared.routing_key, plain);
        g_array_append_val(events, prepared);
    }
    return events;
}

/* A batch of 1 waits for each confirm. Any other keeps the whole window full. */
static bool publish_all(Broker *broker, const Options *options, const GArray *events,
                        GError **error)
{
    for (guint i = 0; i < events->len; i++) {
        const Prepared *event = &g_array_index(events, Prepared, i);
        if (!broker_publish(broker, options->exchange, event->routing_key, event->body, 0, error) ||
            (options->batch == 1 && !broker_flush(broker, error)))
            return false;
    }
    return broker_flush(broker, error);
}

bool publish_events(const Options *options, GError **error)
{
    g_autoptr(GArray) tenants = load_tenants(options, error);
    if (tenants == NULL)
        return false;
    g_autoptr(GArray) events = prepare(options, tenants);
    g_autoptr(Broker) broker = bench_connect(options, options->broker_url, error);
    Instant began = instant_monotonic();
    return broker != NULL && publish_all(broker, options, events, error) && bench_report(began);
}

bool print_events(const Options *options, GError **error G_GNUC_UNUSED)
{
    for (int64_t number = 0; number < options->count; number++) {
        g_autoptr(GBytes) event = series_event(series_of(options), number, "clinic", EVENT_CREATED);
        puts(g_bytes_get_data(event, NULL));
    }
    return true;
}

Heartbeat load_heartbeat(Tally tally)
{
    Instant now = instant_now();
    return (Heartbeat){
        .agent_id = {"load"},
        .run_id = {"load"},
        .clock = now,
        .interval = 30 * SECOND,
        .read_interval = 5 * SECOND,
        .last_read = now,
        .cutoff = now,
        .tally = tally,
        .watch_days = USUAL_WATCH_DAYS,
        .visits_read_at = now,
    };
}

/* The tenants take turns, and the last of each has the prefix as its version. */
bool publish_heartbeats(const Options *options, GError **error)
{
    g_autoptr(GArray) tenants = load_tenants(options, error);
    g_autoptr(Broker) broker =
        tenants != NULL ? bench_connect(options, options->broker_url, error) : NULL;
    Instant began = instant_monotonic();
    for (int64_t number = 0; broker != NULL && number < options->count; number++) {
        Heartbeat heartbeat = load_heartbeat((Tally){0});
        if (options->count - number <= tenants->len)
            g_strlcpy(heartbeat.version, options->prefix, sizeof heartbeat.version);
        g_autoptr(GBytes) plain = heartbeat_format(&heartbeat);
        if (!load_publish(broker, options,
                          &g_array_index(tenants, LoadTenant, number % tenants->len),
                          ROUTING_HEARTBEAT, plain, error))
            return false;
    }
    return broker != NULL && broker_flush(broker, error) && bench_report(began);
}
