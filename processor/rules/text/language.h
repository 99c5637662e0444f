/* Names of languages, months and days, from ICU. Its zone data is stale, so it never sees a zone.
 */
#pragma once

#include "common/base/instant.h"

/* Whether `said` (sw, sw-KE, swa, Swahili, Kiswahili) means the language with this code. */
bool language_matches(const char *code, const char *said);
bool language_is_known(const char *code);
/* "Wednesday 10 March", in the Gregorian calendar and ASCII digits. */
char *language_format_date(const char *code, Instant wall, bool with_year);
