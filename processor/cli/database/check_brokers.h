/* The part of `check` that tries both brokers and their management APIs. */
#pragma once

#include "common/cli/check_report.h"
#include "processor/store/store.h"

/* `store` is NULL if the database cannot be used. */
void check_brokers(CheckReport *report, const CentreConfig *config, Store *store);
