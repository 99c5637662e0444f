/* How a text is cut into SMS parts, each of which is billed. */
#pragma once

#include <glib.h>
#include <stdbool.h>

bool segments_gsm_has(gunichar character);
bool segments_fit_gsm(const char *text);
int segments_count(const char *text);
/* Takes accents and odd spaces off the characters that would force UCS-2, where that helps. */
char *segments_simplify(const char *text);
