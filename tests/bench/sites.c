/*
 * Plays sites as the centre sees their agents: each has two connections under its own login, and
 * sends heartbeats with a true tally. Each line on standard input, such as CREATED, makes them all
 * publish that event for their share of the day's bookings.
 */
#include "tests/bench/bench.h"

#include "common/base/dependency.h"
#include "common/protocol/routing.h"

#include <stdio.h>

#define TICK (10 * SECOND)
/* From one site's publishing to the next's. */
#define STAGGER (40 * MILLISECOND)

typedef struct {
    const Options *options;
    const GArray *tenants;
    Series day;
    _Atomic int unconnected;
    _Atomic EventType wanted;
    _Atomic Instant wanted_at; /* monotonic */
    GMutex connecting;         /* so that no connection waits unattended for its twin */
} Country;

typedef struct {
    Country *country;
    int64_t index;
    const LoadTenant *tenant;
    EventType published;
    Tally tally;
    Instant beat_at;
} PlayedSite;

/* It keeps trying, as an agent does. */
static Broker *connect_site(const PlayedSite *site)
{
    Broker *broker = bench_connect(site->country->options, site->tenant->broker_url, NULL);
    for (int tries = 1; broker == NULL; tries++) {
        g_usleep((gulong)backoff_wait(5 * SECOND, 30 * SECOND, tries, g_random_double()));
        broker = bench_connect(site->country->options, site->tenant->broker_url, NULL);
    }
    return broker;
}

static void count_standing_visits(PlayedSite *site)
{
    const Options *options = site->country->options;
    const Series standing = {options->prefix, options->due_at, options->spacing};
    for (int64_t number = site->index; number < options->count;
         number += site->country->tenants->len) {
        g_autofree char *uuid = series_uuid(standing, number);
        site->tally.count++;
        site->tally.digest ^= tally_term(uuid, EVENT_CREATED);
    }
}

static bool publish_day(PlayedSite *site, Broker *broker, EventType type, GError **error)
{
    const Country *country = site->country;
    Tally tally = site->tally;
    for (int64_t number = site->index; number < country->options->bookings;
         number += country->tenants->len) {
        g_autofree char *uuid = series_uuid(country->day, number);
        g_autoptr(GBytes) plain = series_event(country->day, number, site->tenant->id, type);
        if (!load_publish(broker, country->options, site->tenant, event_type_name(type), plain,
                          error))
            return false;
        bool is_new = site->published == EVENT_UNSTATED;
        tally.count += is_new;
        tally.digest ^= tally_term(uuid, type) ^ (is_new ? 0 : tally_term(uuid, site->published));
    }
    if (!broker_flush(broker, error))
        return false;
    site->tally = tally;
    site->published = type;
    return true;
}

static bool take_turn(PlayedSite *site, Broker *events, Broker *commands, GError **error)
{
    EventType wanted = site->country->wanted;
    bool is_due = instant_monotonic() >= site->country->wanted_at + site->index * STAGGER;
    if (wanted != site->published && is_due && !publish_day(site, events, wanted, error))
        return false;
    if (instant_monotonic() >= site->beat_at) {
        const Heartbeat heartbeat = load_heartbeat(site->tally);
        g_autoptr(GBytes) plain = heartbeat_format(&heartbeat);
        site->beat_at = instant_monotonic() + heartbeat.interval;
        if (!load_publish(events, site->country->options, site->tenant, ROUTING_HEARTBEAT, plain,
                          error))
            return false;
    }
    return broker_pump(commands, 0, error) && broker_pump(events, TICK, error);
}

static void *play(void *context)
{
    g_autofree PlayedSite *site = context;
    g_autofree char *queue = g_strconcat(DEFAULT_COMMANDS_PREFIX, site->tenant->id, NULL);
    count_standing_visits(site);
    for (;;) {
        g_autoptr(GError) error = NULL;
        g_mutex_lock(&site->country->connecting);
        g_autoptr(Broker) events = connect_site(site);
        g_autoptr(Broker) commands = connect_site(site);
        bool is_up = broker_consume(commands, queue, 1, &error);
        g_mutex_unlock(&site->country->connecting);
        if (--site->country->unconnected == 0)
            puts("connected");
        while (is_up)
            is_up = take_turn(site, events, commands, &error);
        site->country->unconnected++;
        printf("dropped: %s\n", error->message);
    }
    return NULL;
}

bool play_sites(const Options *options, GError **error)
{
    static Country country;
    country.options = options;
    country.tenants = load_tenants(options, error);
    country.day = (Series){"day", instant_now() - MINUTE, 0};
    country.unconnected = (int)options->sites;
    if (country.tenants == NULL)
        return false;
    (void)setvbuf(stdout, NULL, _IOLBF, 0);
    for (int64_t index = options->first; index < options->first + options->sites; index++) {
        PlayedSite *site = g_new0(PlayedSite, 1);
        site->country = &country;
        site->index = index;
        site->tenant = &g_array_index(country.tenants, LoadTenant, index);
        g_thread_unref(g_thread_new("site", play, site));
    }
    char line[sizeof "CANCELLED\n"];
    while (fgets(line, sizeof line, stdin) != NULL) {
        country.wanted_at = instant_monotonic();
        country.wanted = event_type_from_name(g_strstrip(line));
    }
    return fail(error, ERROR_UNAVAILABLE, "standard input was closed");
}
