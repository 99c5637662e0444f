/* Ranges and rewrites that are newer than the library: those shipped, and the operator's. */
#pragma once

#include "common/base/error.h"
#include "processor/rules/contact/numbering.h"

#define NUMBERING_FILE_LIMIT ((size_t)64 * 1024)

/* Replaces the operator's lines, unless one is wrong. Call it before any thread starts. */
MUST_USE bool numbering_changes_set(const char *text, GError **error);
/* Differs whenever the operator's file does. Empty without one. */
const char *numbering_changes_digest(void);
/* An E.164 number as it is written today. */
Phone numbering_changes_rewrite(const char *e164);
/* Whether a line gives its range. If so, sets `is_valid` and `is_landline`, or empties it. */
bool numbering_changes_classify(Phone *phone);
/* Today's spelling, and then every earlier one. Never empty. */
GPtrArray *numbering_changes_spellings(const char *e164);
