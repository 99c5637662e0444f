/* Which connection is closed to make room. Each is a socket pair, with a made-up address. */
#include "tests/unit/support.h"

#include "common/http/connections.h"

#include <arpa/inet.h>
#include <string.h>
#include <unistd.h>

#define MOST_CALLERS 6
#define LIMIT 4
#define PER_ADDRESS 2

typedef struct {
    int ends[2];
    Watchdog *watchdog;
} Caller;

/* An address that begins with ! is that of a caller whose request is being served. */
static Caller call(Connections *connections, const char *address)
{
    Caller caller;
    bool busy = *address == '!';
    struct sockaddr_in four = {.sin_family = AF_INET};
    struct sockaddr_in6 six = {.sin6_family = AF_INET6};
    bool is_four = inet_pton(AF_INET, address + busy, &four.sin_addr) == 1;
    assert_true(is_four || inet_pton(AF_INET6, address + busy, &six.sin6_addr) == 1);
    assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM, 0, caller.ends), 0);
    caller.watchdog = watchdog_new(caller.ends[0], HOUR);
    watchdog_arm(caller.watchdog);
    connections_add(connections, caller.watchdog,
                    is_four ? (struct sockaddr *)&four : (struct sockaddr *)&six);
    if (busy)
        watchdog_disarm(caller.watchdog);
    return caller;
}

static void the_longest_waiting_makes_room(void **state)
{
    static const struct {
        unsigned per_address;
        const char *addresses[MOST_CALLERS];
        const char *closed; /* x for each that is */
    } CASES[] = {
        {PER_ADDRESS, {"192.0.2.9", "192.0.2.1", "192.0.2.1", "192.0.2.1"}, ".x.."},
        {PER_ADDRESS, {"!192.0.2.1", "192.0.2.1", "192.0.2.1"}, ".x."},
        {PER_ADDRESS, {"!192.0.2.1", "!192.0.2.1", "192.0.2.1"}, "..x"},
        {PER_ADDRESS, {"2001:db8::1", "2001:db8::2", "2001:db8:1::1", "2001:db8::3"}, "x..."},
        {PER_ADDRESS, {"::ffff:192.0.2.1", "::ffff:192.0.2.2", "::ffff:192.0.2.3"}, "..."},
        {PER_ADDRESS, {"!127.0.0.1", "127.0.0.1", "127.0.0.1", "127.0.0.1", "127.0.0.1"}, ".x..."},
        {0, {"192.0.2.1", "192.0.2.1", "192.0.2.1", "192.0.2.1", "192.0.2.1"}, "x...."},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        Connections *connections = connections_new(LIMIT, CASES[i].per_address);
        Caller callers[MOST_CALLERS];
        char closed[MOST_CALLERS + 1] = "";
        size_t count = strlen(CASES[i].closed);
        for (size_t j = 0; j < count; j++)
            callers[j] = call(connections, CASES[i].addresses[j]);
        for (size_t j = 0; j < count; j++) {
            char byte = 0;
            closed[j] = recv(callers[j].ends[1], &byte, 1, MSG_DONTWAIT) == 0 ? 'x' : '.';
            connections_remove(connections, callers[j].watchdog);
            watchdog_free(callers[j].watchdog);
            close(callers[j].ends[0]);
            close(callers[j].ends[1]);
        }
        connections_free(connections);
        assert_string_equal(closed, CASES[i].closed);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_longest_waiting_makes_room),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
