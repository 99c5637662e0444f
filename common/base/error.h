/* Failures, classed by what the caller does next. Running out of memory aborts, as in GLib. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define MUST_USE G_GNUC_WARN_UNUSED_RESULT

typedef enum {
    ERROR_INVALID,     /* bad input: refuse it and carry on */
    ERROR_USAGE,       /* a command was called wrongly: exit 2 */
    ERROR_UNAVAILABLE, /* a server or the disk failed: try later */
    ERROR_CONFLICT,    /* lost a race with another transaction: try again at once */
    ERROR_DUPLICATE,   /* a unique key is taken: a lost race, unless it happens again */
    ERROR_REFUSED,     /* the database works, and will never take these values: leave them out */
    ERROR_DENIED,      /* a login or a right is missing */
    ERROR_MISSING,     /* the thing named does not exist */
    ERROR_STALE,       /* what a person agreed to has changed since: ask them again */
    ERROR_SETUP,       /* nothing can work until a person acts: stop */
} ErrorClass;

void error_set(GError **error, ErrorClass class, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* Adds "; advice" to the message. */
void error_advise(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
bool error_is(const GError *error, ErrorClass class);
void error_reclass(GError **error, ErrorClass class);

/* Each of these is false, so that a function can end with `return fail(...)`. */
#define fail(...) (error_set(__VA_ARGS__), false)
#define fail_within(...) (g_prefix_error(__VA_ARGS__), false)
#define fail_advising(...) (error_advise(__VA_ARGS__), false)
#define fail_with(error, cause) (g_propagate_error(error, g_steal_pointer(cause)), false)
