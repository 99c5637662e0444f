/*
 * Writes a day in a language, from dates.ini. ICU only converts between calendars, since its own
 * words change from one release to the next. A `locale` is a language's code, such as fa or fa_AF.
 */
#pragma once

#include "common/base/instant.h"

/* "Wednesday, 10 March", in ASCII digits. `calendar` is gregorian, ethiopic or persian. */
char *date_words_day(const char *locale, const char *calendar, Instant wall, bool with_year);
char *date_words_weekday(const char *locale, Instant wall);
/* The word that follows a time on the 12-hour clock, such as "pm". */
char *date_words_half_of_day(const char *locale, int hour);
