#include "processor/rules/database/durability.h"

GPtrArray *durability_faults(Durability durability)
{
    bool is_replicated = durability.is_semi_synchronous;
    const struct {
        bool holds;
        const char *words;
    } faults[] = {
        {!durability.flushes_each_commit,
         "a power cut can lose commits; set innodb_flush_log_at_trx_commit = 1"},
        {durability.has_binary_log && !durability.syncs_binary_log,
         "a power cut can lose commits from the binary log; set sync_binlog = 1"},
        {durability.has_binary_log && !is_replicated,
         "a replica, if there is one, can lack commits; once it is connected, set "
         "rpl_semi_sync_master_enabled = ON, as `replication lead` does"},
        {is_replicated && !durability.has_binary_log, "nothing reaches a replica; set log_bin"},
        {is_replicated && !durability.waits_after_sync,
         "a commit is seen before a replica has it; set rpl_semi_sync_master_wait_point = "
         "AFTER_SYNC"},
        {is_replicated && !durability.waits_for_days,
         "it soon stops waiting for a replica; set rpl_semi_sync_master_timeout = 604800000"},
    };
    GPtrArray *found = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(faults); i++)
        if (faults[i].holds)
            g_ptr_array_add(found, (char *)faults[i].words);
    return found;
}

bool durability_stops_writes(Durability durability)
{
    return durability.is_semi_synchronous && durability.waits_for_days && !durability.has_replica;
}
