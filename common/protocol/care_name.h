/* OpenMRS does not say which service belongs to which form, so only their names can show it. */
#pragma once

#include <stdbool.h>

/* True for "ART Clinic" and "ART Card - Encounter", which share a word that names a kind of care.
 */
bool care_names_agree(const char *name, const char *other);
