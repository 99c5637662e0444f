/* Trials: loaded with the programmes, and changed within STORE_RECONFIGURE(). */
#pragma once

#include "processor/rules/appointment/appointment.h"
#include "processor/store/store.h"

/* As Trials, oldest first. */
GArray *trials_read(Store *store, GError **error);
/* ERROR_MISSING if there is none. */
MUST_USE bool trials_find(Store *store, const char *name, Trial *trial, GError **error);
/* Gives each loaded programme its own. */
MUST_USE bool trials_load(Store *store, GError **error);
MUST_USE bool trials_save(Store *store, const Trial *trial, GError **error);
/* A running one that has the programme as its own or as an arm, or NULL. */
const Trial *trials_using(const Store *store, const char *programme);

/* 0 for no trial. */
int64_t trials_arm_key(const Store *store, const Trial *trial, int arm);
