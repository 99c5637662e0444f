/* The baselines and the load source. Each command prints the seconds that its work took. */
#pragma once

#include "common/amqp/broker.h"

#define INBOUND_QUEUE "appointment.inbound"

typedef struct {
    const char *broker_url;
    const char *database_url;
    const char *ca_file;
    const char *tenants; /* a file with a line for each: id, sealing key and broker URL */
    const char *exchange;
    const char *prefix; /* of the appointments' uuids */
    int64_t count;
    int64_t batch;
    int64_t due_at;   /* of the first reminder */
    Duration spacing; /* between reminders, or before the provider's answer */
    const char *address;
} Options;

typedef bool Work(const Options *options, GError **error);

/* load.c */
Work publish_events;
Work publish_in_a_crowd;
Work print_events;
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
