/* A webhook provider that answers after a delay and prints each call, and its bare caller. */
#include "tests/bench/bench.h"

#include "common/base/stop.h"
#include "common/http/http_client.h"
#include "common/http/http_server.h"
#include "common/protocol/event.h"

#include <inttypes.h>
#include <stdio.h>

#define CONNECTIONS 5000

static WebReply answer(const WebRequest *request, void *context)
{
    const Options *options = context;
    g_autoptr(Json) message = json_parse_object(request->body, NULL);
    const char *uuid = json_string(json_member(message, "appointmentUuid"));
    if (uuid != NULL)
        printf("%s %" PRId64 "\n", uuid, instant_now());
    g_usleep((gulong)options->spacing);
    return (WebReply){200, "text/plain", .body = g_strdup("")};
}

bool serve_as_provider(const Options *options, GError **error)
{
    const WebService service = {.handle = answer,
                                .context = (Options *)options,
                                .body_limit = EVENT_SIZE_LIMIT,
                                .connection_limit = CONNECTIONS};
    (void)setvbuf(stdout, NULL, _IOLBF, 0);
    stop_on_signals();
    g_autoptr(HttpServer) server = http_server_listen(options->address, service, error);
    return server != NULL && stop_wait(error);
}

bool call_in_turn(const Options *options, GError **error)
{
    g_autofree char *url = g_strconcat("http://", options->address, NULL);
    Instant began = instant_monotonic();
    for (int64_t i = 0; i < options->count; i++) {
        g_autoptr(HttpRequest) request = http_request_new("POST", url);
        http_request_set_body(request, "application/json", g_strdup("{}"));
        g_autoptr(HttpResponse) response = http_perform(request);
        if (response->status != 200)
            return fail(error, ERROR_UNAVAILABLE, "the provider answered %ld", response->status);
    }
    return bench_report(began);
}
