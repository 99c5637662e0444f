/* Labels on tenants, such as a county or a partner. Their letter case does not count. */
#pragma once

#include "common/config/settings.h"

#define GROUP_LIMIT 20 /* for each tenant */
#define GROUP_NAME_LIMIT 63

SettingParser setting_groups; /* const char *, a list for text_list_has() */
