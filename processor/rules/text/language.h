/* Names of languages, months and days, from ICU. Its zone data is stale, so it never sees a zone.
 */
#pragma once

#include "common/base/instant.h"

/* Whether `said` (sw, sw-KE, swa, Swahili, Kiswahili) means this code. Accents do not count. */
bool language_matches(const char *code, const char *said);
bool language_is_known(const char *code);
/* "Wednesday 10 March", in the Gregorian calendar and ASCII digits. */
char *language_format_date(const char *code, Instant wall, bool with_year);
/* By an ICU pattern, in one of ICU's calendars. `locale` is a code, with or without a region. */
char *language_format(const char *locale, const char *calendar, const char *pattern, Instant wall);
