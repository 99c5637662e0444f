/* Telling an operator what a tenant's texts will cost, and what they lack. */
#pragma once

#include "processor/rules/text/text_review.h"
#include "processor/store/store.h"

/* Through its first provider. The tenant need not be stored yet. */
Texts texts_of(const Store *store, const Tenant *tenant, const Programme *programme);
void text_notes_print(const Store *store, const Tenant *tenant);
/* The same for what a programme sets itself. */
void text_notes_print_in(const Store *store, const Tenant *tenant, const Programme *programme);
