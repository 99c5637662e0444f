/* The codes and names of languages, from ICU. */
#pragma once

#include <stdbool.h>

/* Whether `said` (sw, sw-KE, swa, Swahili, Kiswahili) means this code. Accents do not count. */
bool language_matches(const char *code, const char *said);
bool language_is_known(const char *code);
