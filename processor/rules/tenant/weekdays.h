/* Days of the week, as people name them. */
#pragma once

#include "common/config/settings.h"

/* A bit for each day, from Monday's. */
typedef unsigned Weekdays;

/* "sat,sun", "Saturday and Sunday", "fri-sun", "samedi" or "none". All seven are refused. */
SettingParser setting_weekdays;

bool weekdays_include(Weekdays days, Instant wall);
