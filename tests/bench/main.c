#include "tests/bench/bench.h"

#include "common/base/text.h"
#include "common/config/settings.h"
#include "common/http/http_client.h"
#include "common/protocol/routing.h"
#include "common/sql/sql.h"

#include <stdio.h>

#define AT(member) offsetof(Options, member)

/* clang-format off */
static const Setting SETTINGS[] = {
    {"broker_url", setting_text, .offset = AT(broker_url)},
    {"database_url", setting_text, .offset = AT(database_url)},
    {"ca_file", setting_text, .offset = AT(ca_file)},
    {"tenants", setting_text, .offset = AT(tenants)},
    {"exchange", setting_text, AT(exchange), .fallback = DEFAULT_APPOINTMENT_EXCHANGE},
    {"queues", setting_text, AT(queues), .fallback = "appointment.inbound"},
    {"prefix", setting_text, AT(prefix), .fallback = "visit"},
    {"count", setting_count, AT(count), .most = G_MAXINT},
    {"batch", setting_count, AT(batch), "500", .least = 1, .most = G_MAXINT},
    {"due_at", setting_count, AT(due_at), .most = INSTANT_MAX},
    {"spacing", setting_duration, AT(spacing), .most = DAY},
    {"address", setting_text, .offset = AT(address)},
    {"first", setting_count, AT(first), .most = G_MAXINT},
    {"sites", setting_count, AT(sites), .most = G_MAXINT},
    {"bookings", setting_count, AT(bookings), .most = G_MAXINT},
    {"metered", setting_switch, AT(metered), .fallback = "no"},
    {0},
};

static const struct {
    const char *name;
    Work *run;
} COMMANDS[] = {
    {"publish", publish_events},
    {"beat", publish_heartbeats},
    {"sites", play_sites},
    {"print", print_events},
    {"tally", tally_events},
    {"consume", consume_and_write},
    {"fill", fill_tables},
    {"query", run_joined_query},
    {"provider", serve_as_provider},
    {"call", call_in_turn},
};
/* clang-format on */

Broker *bench_connect(const Options *options, const char *url, GError **error)
{
    BrokerTarget target = {0};
    Broker *broker = NULL;
    if (broker_target_init(&target, url, (Trust){.ca_file = options->ca_file}, false, error)) {
        target.metered = options->metered;
        broker = broker_connect(&target, "bench", error);
    }
    broker_target_clear(&target);
    return broker;
}

Delivery *bench_take(Broker *broker, GError **error)
{
    Delivery *delivery = broker_take(broker);
    while (delivery == NULL && broker_pump(broker, SECOND, error))
        delivery = broker_take(broker);
    return delivery;
}

bool bench_report(Instant began)
{
    printf("%.6f\n", (double)(instant_monotonic() - began) / SECOND);
    return true;
}

static bool run(int argc, char **argv, GError **error)
{
    Options options;
    g_autoptr(Settings) settings = settings_new(SETTINGS, &options);
    for (int i = 2; i < argc; i++)
        if (!settings_assign(settings, argv[i], error))
            return false;
    for (size_t i = 0; i < G_N_ELEMENTS(COMMANDS); i++)
        if (text_equal(COMMANDS[i].name, argv[1]))
            return COMMANDS[i].run(&options, error);
    return fail(error, ERROR_USAGE, "usage: bench COMMAND KEY=VALUE...; tests/bench/run calls it");
}

int main(int argc, char **argv)
{
    sql_init();
    http_client_init();
    g_autoptr(GError) error = NULL;
    if (run(argc, argv, &error))
        return 0;
    (void)fprintf(stderr, "bench: %s\n", error->message);
    return 1;
}
