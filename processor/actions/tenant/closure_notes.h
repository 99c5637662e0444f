/* Telling an operator who expects to come on the days for which a clinic is paused. */
#pragma once

#include "processor/actions/action.h"

/* Day by day, with the command that would tell them. Nothing if those days have no visits. */
MUST_USE bool closure_notes_say(Act *act, const Tenant *tenant, bool weekdays_too, GError **error);
