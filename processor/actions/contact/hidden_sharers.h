/*
 * A number that staff find wrong may also be that of a private patient whom they cannot see, and so
 * cannot be asked about. A stranger must not get her texts, so they stop, and her own staff are
 * told. The action's answer says nothing of this.
 */
#pragma once

#include "processor/actions/action.h"

/* `at` is when the number was found wrong. */
MUST_USE bool hidden_sharers_stop(Act *act, const char *phone, Instant at, GError **error);
/* Undoes that, for a call that is being taken back. */
MUST_USE bool hidden_sharers_resume(Act *act, const Note *call, GError **error);
