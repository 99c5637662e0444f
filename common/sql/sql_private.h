/* Shared by the files of the MariaDB adapter, and by nothing else. */
#pragma once

#include "common/base/watchdog.h"
#include "common/sql/sql.h"

#include <mysql.h>

struct Sql {
    MYSQL *handle;
    Watchdog *watchdog;
    char *label;
    int64_t writes;
    GError *batch_failure; /* while it is set, the transaction may be gone: nothing more is sent */
};

void sql_append_value(Sql *sql, GString *statement, Value value);
/* Before connecting: sets plain text or verified TLS, as the target asks. */
void sql_choose_tls(MYSQL *handle, const SqlTarget *target);
