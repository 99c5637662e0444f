/* Respelling a text so that it fits GSM-7, where one stray character would triple its cost. */
#pragma once

#include <stdbool.h>

/*
 * With plain quotes, dashes and spaces, nothing invisible, and accents joined to their letters.
 * `drop_accents` also takes from Latin letters those that GSM-7 lacks. A text that would still not
 * fit is returned as it is, so no script is ever changed.
 */
char *spelling_for_gsm(const char *text, bool drop_accents);
/* The first character that keeps a text out of GSM-7 even when respelled, or 0. */
unsigned spelling_first_costly(const char *text);
