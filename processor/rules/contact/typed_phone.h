/* The numbers in what a clerk typed. A doubtful one is left out, and none is ever mended. */
#pragma once

#include "processor/rules/contact/numbering.h"

#include <glib.h>

/* Appends its Phones, in today's spelling and in the order typed. `typed` may be NULL. */
void typed_phone_read(const char *typed, const char *region, GArray *phones);
/* Other than 0, in any script. */
bool typed_phone_has_digit(const char *typed);
