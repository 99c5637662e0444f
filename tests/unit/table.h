/* For tests that are a table of cases, each with a `name` that a failure gives. */
#pragma once

#include "common/base/text.h"
#include "tests/unit/support.h"

#include <inttypes.h>

/* Noon in Nairobi on 15 January 2027, well clear of quiet hours. */
#define NOW ((Instant)1800003600 * SECOND)

#define expect_equal(name, found, expected) expect_number_of(name, #found, found, expected)
#define expect_text(name, found, expected) expect_text_of(name, #found, found, expected)

static inline void expect_number_of(const char *name, const char *what, int64_t found,
                                    int64_t expected)
{
    if (found == expected)
        return;
    print_error("%s: %s is %" PRId64 ", not %" PRId64 "\n", name, what, found, expected);
    _fail(__FILE__, __LINE__);
}

/* NULL and the empty text are alike here, so that a table can leave a text out. */
static inline void expect_text_of(const char *name, const char *what, const char *found,
                                  const char *expected)
{
    found = found != NULL ? found : "";
    expected = expected != NULL ? expected : "";
    if (text_equal(found, expected))
        return;
    print_error("%s: %s is \"%s\", not \"%s\"\n", name, what, found, expected);
    _fail(__FILE__, __LINE__);
}
