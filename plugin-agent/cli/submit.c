#include "plugin-agent/cli/commands.h"

#include "common/cli/listing.h"
#include "plugin-agent/cli/event_stream.h"
#include "plugin-agent/control.h"
#include "plugin-agent/intake.h"

#include <inttypes.h>
#include <stdio.h>

#define BATCH_BYTES (CONTROL_BODY_LIMIT / 2)
#define PATIENCE (30 * SECOND)

typedef struct {
    const AgentConfig *config;
    State *state; /* once it is ours */
    GPtrArray *events;
    GString *lines; /* the same events, for a running agent */
    int64_t accepted;
    int64_t refused;
} Submission;

/* Goes through the agent if one is running, and takes the state folder for itself if not. */
static bool store_once(Submission *submission, GError **error)
{
    g_autoptr(GError) failure = NULL;
    if (submission->state == NULL)
        submission->state = state_open(submission->config, STATE_FOR_A_TURN, &failure);
    if (submission->state != NULL)
        return intake_store(submission->state, submission->events, error);
    if (!error_is(failure, ERROR_CONFLICT))
        return fail_with(error, &failure);
    g_autofree char *reply =
        control_request(submission->config, "/events", submission->lines->str, error);
    return reply != NULL;
}

static bool store_batch(Submission *submission, GError **error)
{
    Instant deadline = instant_monotonic() + PATIENCE;
    g_autoptr(GError) failure = NULL;
    while (submission->events->len > 0 && !store_once(submission, &failure)) {
        /* Locked, with nobody listening: an agent is starting, or another submit is at work. */
        if (!error_is(failure, ERROR_MISSING))
            return fail_with(error, &failure);
        if (instant_monotonic() > deadline)
            return fail(error, ERROR_UNAVAILABLE, "the state folder stays busy; try again");
        g_clear_error(&failure);
        g_usleep(100 * MILLISECOND);
    }
    submission->accepted += submission->events->len;
    g_ptr_array_set_size(submission->events, 0);
    g_string_truncate(submission->lines, 0);
    progress_show("Events stored", submission->accepted, 0);
    return true;
}

static bool take_event(Submission *submission, EventStream *stream, GError **error)
{
    g_autoptr(GBytes) body = event_stream_take(stream, error);
    Pushed *event = body != NULL ? intake_parse(submission->config, body, error) : NULL;
    if (event == NULL)
        return false;
    g_ptr_array_add(submission->events, event);

    g_string_append_printf(submission->lines, "%s\n",
                           (const char *)g_bytes_get_data(event->json, NULL));
    return true;
}

static bool submit_all(Submission *submission, EventStream *stream, GError **error)
{
    int64_t line = 0;
    while (event_stream_next(stream, &line)) {
        g_autoptr(GError) invalid = NULL;
        if (!take_event(submission, stream, &invalid)) {
            progress_end();
            (void)fprintf(stderr, "line %" PRId64 ": %s\n", line, invalid->message);
            submission->refused++;
        }
        if (submission->lines->len >= BATCH_BYTES && !store_batch(submission, error))
            return false;
    }
    return store_batch(submission, error) && event_stream_check(stream, error);
}

static bool submit(const Args *args, GError **error)
{
    g_autoptr(AgentConfig) config = agent_config_load(args, error);
    const char *path = args_at(args, 0);
    g_autoptr(EventStream) stream = config != NULL ? event_stream_open(path, error) : NULL;
    if (stream == NULL || !become_state_owner(config, error))
        return false;

    g_autoptr(GPtrArray) events = g_ptr_array_new_with_free_func((GDestroyNotify)pushed_free);
    g_autoptr(GString) lines = g_string_new(NULL);
    Submission submission = {.config = config, .events = events, .lines = lines};
    bool stored = submit_all(&submission, stream, error);
    state_free(submission.state);
    progress_end();
    printf("%" PRId64 " accepted, %" PRId64 " refused\n", submission.accepted, submission.refused);
    if (!stored)
        return fail_advising(error, "then submit the file again, since repeats do no harm");
    if (submission.refused > 0)
        return fail(error, ERROR_INVALID,
                    "correct the lines above and submit the file again; repeats do no harm");
    return true;
}

const Command COMMAND_SUBMIT = {
    .name = "submit",
    ONE_ARGUMENT("FILE|-"),
    .summary = "Put events into the outbox: one, an array, or one a line.\n"
               "Each may have up to 64 KiB, and the file any length.\n"
               "It works whether or not the agent is running.",
    .example = "submit events.jsonl",
    .run = submit,
};
