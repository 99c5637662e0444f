/* The baselines and the load source. Each command prints the seconds that its work took. */
#pragma once

#include "common/amqp/broker.h"
#include "common/crypto/crypto.h"
#include "common/protocol/event.h"
#include "common/protocol/heartbeat.h"

typedef struct {
    const char *broker_url;
    const char *database_url;
    const char *ca_file;
    const char *tenants; /* a file with a line for each: id, sealing key and broker URL */
    const char *exchange;
    const char *queues; /* to consume, as a list */
    const char *prefix; /* of the appointments' uuids */
    int64_t count;
    int64_t batch;
    int64_t due_at;   /* of the first reminder */
    Duration spacing; /* between reminders, or before the provider's answer */
    const char *address;
    int64_t first; /* of the visits to publish, or of the tenants to play */
    int64_t sites;
    int64_t bookings; /* in the country's day */
    bool metered;
} Options;

typedef struct {
    char *id;
    Key key;
    char *broker_url;
} LoadTenant;

/* Visits that differ only by their number. The tenants take turns at them. */
typedef struct {
    const char *prefix;
    Instant due_at;
    Duration spacing;
} Series;

typedef bool Work(const Options *options, GError **error);

/* load.c */
Work publish_events;
Work publish_heartbeats;
Work print_events;
GArray *load_tenants(const Options *options, GError **error);
char *series_uuid(Series series, int64_t number);
/* A later type has a later sequence, which is the type's own number. */
GBytes *series_event(Series series, int64_t number, const char *tenant_id, EventType type);
Heartbeat load_heartbeat(Tally tally);
MUST_USE bool load_publish(Broker *broker, const Options *options, const LoadTenant *tenant,
                           const char *event_name, GBytes *plain, GError **error);
/* sites.c */
Work play_sites;
/* tally.c */
Work tally_events;
/* rows.c */
Work consume_and_write;
Work fill_tables;
Work run_joined_query;
/* provider.c */
Work serve_as_provider;
Work call_in_turn;

Broker *bench_connect(const Options *options, const char *url, GError **error);
/* Waits for the next delivery. */
Delivery *bench_take(Broker *broker, GError **error);
/* Prints the time since `began`. Always true. */
bool bench_report(Instant began);
