/* Tells a row that has changed from one of which the agent only reads more than it did. */
#pragma once

#include "common/protocol/facts.h"

/* Whether they had that fingerprint without what a newer release or a wider grant has added. */
bool supplement_explains(const Facts *facts, int64_t fingerprint);
