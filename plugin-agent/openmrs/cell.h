/* Each takes a row's next column, and gives NULL or none for what OpenMRS should not have stored.
 */
#pragma once

#include "common/base/zone.h"
#include "common/sql/sql.h"

char *cell_take_text(SqlRows *rows);
WrittenTime cell_take_time(SqlRows *rows, Zone *zone);
char *cell_take_uuid(SqlRows *rows);
