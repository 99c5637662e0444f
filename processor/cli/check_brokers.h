/* The part of `check` that tries both brokers and their management APIs. */
#pragma once

#include "common/cli/check_report.h"
#include "processor/config/centre_config.h"

typedef struct {
    guint tenants;
    int shards;
} CentreSize;

void check_brokers(CheckReport *report, const CentreConfig *config, CentreSize size);
