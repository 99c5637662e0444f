/* How the database server itself is set. */
#pragma once

#include "processor/rules/database/durability.h"
#include "processor/store/store.h"

MUST_USE bool server_settings_read_durability(Store *store, Durability *durability, GError **error);
