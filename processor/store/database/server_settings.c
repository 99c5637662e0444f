#include "processor/store/database/server_settings.h"

bool server_settings_read_durability(Store *store, Durability *durability, GError **error)
{
    g_autoptr(SqlRows) row = sql_query(
        store->sql,
        "SELECT @@innodb_flush_log_at_trx_commit IN (1, 3), @@log_bin + 0, @@sync_binlog = 1,"
        " @@rpl_semi_sync_master_enabled + 0, @@rpl_semi_sync_master_wait_point = 'AFTER_SYNC',"
        " @@rpl_semi_sync_master_timeout >= ?,"
        " (SELECT variable_value > 0 FROM information_schema.global_status"
        " WHERE variable_name = 'RPL_SEMI_SYNC_MASTER_CLIENTS')",
        VALUES(as_int(DAY / MILLISECOND)), error);
    if (row == NULL || !sql_next(row))
        return false;
    durability->flushes_each_commit = sql_take_bool(row);
    durability->has_binary_log = sql_take_bool(row);
    durability->syncs_binary_log = sql_take_bool(row);
    durability->is_semi_synchronous = sql_take_bool(row);
    durability->waits_after_sync = sql_take_bool(row);
    durability->waits_for_days = sql_take_bool(row);
    durability->has_replica = sql_take_bool(row);
    return true;
}
