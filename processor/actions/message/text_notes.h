/* Telling an operator what a tenant's texts will cost, and what they lack. */
#pragma once

#include "processor/actions/action.h"
#include "processor/rules/text/text_review.h"

/* Through its first provider. The tenant need not be stored yet. */
Texts texts_of(const Store *store, const Tenant *tenant, const Programme *programme);
void text_notes_say(Act *act, const Tenant *tenant);
/* The same for what a programme sets itself. */
void text_notes_say_in(Act *act, const Tenant *tenant, const Programme *programme);
