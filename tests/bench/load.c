/* Sealed events like an agent's, made before the clock starts, and the bare publisher of them. */
#include "tests/bench/bench.h"

#include "common/base/dependency.h"
#include "common/base/file.h"
#include "common/protocol/envelope.h"
#include "common/protocol/event.h"
#include "common/protocol/routing.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    char *routing_key;
    GBytes *body;
} Prepared;

static GBytes *make_event(const Options *options, const char *tenant, int64_t number)
{
    Instant now = instant_now();
    Instant due_at = options->due_at + number * options->spacing;
    /* The uuid tells the provider's log when the reminder was due. */
    g_autofree char *uuid =
        g_strdup_printf("%s-%" PRId64 "-%" PRId64, options->prefix, number, due_at);
    g_autofree char *phone = g_strdup_printf("07%08" PRId64, number);
    Id patient = id_random();
    const Event event = {
        .type = EVENT_CREATED,
        .appointment_uuid = uuid,
        .timestamp = {.at = now},
        .facts = {.patient_uuid = patient.text,
                  .patient_name = (char *)"Patient With A Name",
                  .phone = phone,
                  .start = {.at = due_at + DAY},
                  .end = {.at = due_at + DAY + HOUR},
                  .service = (char *)"General Medicine",
                  .status = (char *)"Scheduled",
                  .patient_identifier = patient.text + 22,
                  .location = (char *)"Outpatients",
                  .patient_state = PATIENT_ACTIVE},
        .schema_version = EVENT_SCHEMA_VERSION,
        .event_id = patient.text,
        .agent_id = patient.text,
        .sequence = now,
    };
    return event_format(&event, tenant);
}

static GStrv read_tenants(const Options *options, GError **error)
{
    g_autofree char *text = file_read_text(options->tenants, G_MAXINT, error);
    return text != NULL ? g_strsplit(g_strstrip(text), "\n", -1) : NULL;
}

static void prepared_clear(void *data)
{
    Prepared *prepared = data;
    g_free(prepared->routing_key);
    g_bytes_unref(prepared->body);
}

/* The tenants take turns. */
static GArray *prepare(const Options *options, char **tenants, guint tenant_count)
{
    GArray *events = g_array_new(FALSE, FALSE, sizeof(Prepared));
    g_array_set_clear_func(events, prepared_clear);
    for (int64_t number = 0; number < options->count; number++) {
        g_auto(GStrv) words = g_strsplit(tenants[number % tenant_count], " ", -1);
        Key key;
        if (!key_parse(words[1], &key, NULL))
            g_error("%s has no key", words[0]);
        g_autoptr(GBytes) plain = make_event(options, words[0], number);
        Prepared prepared = {.routing_key = routing_key_format(words[0], "CREATED")};
        prepared.body = envelope_seal(&key, prepared.routing_key, plain);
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
    g_auto(GStrv) tenants = read_tenants(options, error);
    if (tenants == NULL)
        return false;
    g_autoptr(GArray) events = prepare(options, tenants, g_strv_length(tenants));
    g_autoptr(Broker) broker = bench_connect(options, options->broker_url, error);
    Instant began = instant_monotonic();
    return broker != NULL && publish_all(broker, options, events, error) && bench_report(began);
}

bool print_events(const Options *options, GError **error G_GNUC_UNUSED)
{
    for (int64_t number = 0; number < options->count; number++) {
        g_autoptr(GBytes) event = make_event(options, "clinic", number);
        puts(g_bytes_get_data(event, NULL));
    }
    return true;
}

typedef struct {
    const Options *options;
    char *tenant;
    _Atomic int *not_connected;
} Member;

/* It keeps trying as an agent does, and publishes only once the whole crowd is connected. */
static void *take_part(void *context)
{
    Member *member = context;
    g_autoptr(GArray) events = prepare(member->options, &member->tenant, 1);
    g_autoptr(Broker) broker = NULL;
    for (int tries = 1; broker == NULL; tries++) {
        broker = bench_connect(member->options, strrchr(member->tenant, ' ') + 1, NULL);
        if (broker == NULL)
            g_usleep(
                (gulong)backoff_wait(200 * MILLISECOND, 30 * SECOND, tries, g_random_double()));
    }

    g_autoptr(GError) error = NULL;
    (*member->not_connected)--;
    while (*member->not_connected > 0 && broker_pump(broker, SECOND, &error))
        continue;
    if (error != NULL || !publish_all(broker, member->options, events, &error))
        g_error("%s", error->message);
    return NULL;
}

bool publish_in_a_crowd(const Options *options, GError **error)
{
    g_auto(GStrv) tenants = read_tenants(options, error);
    if (tenants == NULL)
        return false;
    guint count = g_strv_length(tenants);
    _Atomic int not_connected = (int)count;
    g_autofree Member *members = g_new(Member, count);
    g_autoptr(GPtrArray) threads = g_ptr_array_new();
    Instant began = instant_monotonic();
    for (guint i = 0; i < count; i++) {
        members[i] = (Member){options, tenants[i], &not_connected};
        g_ptr_array_add(threads, g_thread_new("site", take_part, &members[i]));
    }
    for (guint i = 0; i < count; i++)
        g_thread_join(threads->pdata[i]);
    return bench_report(began);
}
