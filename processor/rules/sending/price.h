/* What a provider charges where it does not say. Amounts are in millionths of a currency. */
#pragma once

#include "common/config/settings.h"

typedef struct {
    int64_t each;
    char currency[4]; /* empty if there is no price */
} Price;

SettingParser setting_price; /* Price, from "0.80 KES" or "KES 0.80" */

/* An email has no segments, and costs as one. */
int64_t price_of(const Price *price, int segments);
/* Such as "0.800000". NULL if there is no currency. */
char *amount_format(int64_t amount, const char *currency);
