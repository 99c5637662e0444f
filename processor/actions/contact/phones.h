/* The desk has found that a patient cannot read texts, or can after all. */
#pragma once

#include "processor/store/appointment/patient_visits.h"

MUST_USE bool mark_call_only(Store *store, NamedVisit named, bool marked, GError **error);
