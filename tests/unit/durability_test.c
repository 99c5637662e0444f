/* The database's settings that can lose a commit: docs/scaling.md. */
#include "processor/rules/database/durability.h"
#include "tests/unit/table.h"

#include <string.h>

static void each_unsafe_setting_is_named(void **state)
{
    static const struct Case {
        Durability durability;
        const char *setting; /* or NULL */
    } CASES[] = {
        {{.flushes_each_commit = true}, NULL},
        {{true, true, true, true, true, true, true}, NULL},
        {{false, true, true, true, true, true, true}, "innodb_flush_log_at_trx_commit"},
        {{true, false, true, true, true, true, true}, "log_bin"},
        {{true, true, false, true, true, true, true}, "sync_binlog"},
        {{true, true, true, false, true, true, true}, "master_enabled"},
        {{true, true, true, true, false, true, true}, "wait_point"},
        {{true, true, true, true, true, false, true}, "master_timeout"},
    };
    for (const struct Case *c = CASES; c < CASES + G_N_ELEMENTS(CASES); c++) {
        g_autoptr(GPtrArray) faults = durability_faults(c->durability);
        assert_int_equal(faults->len, c->setting != NULL);
        assert_true(c->setting == NULL || strstr(faults->pdata[0], c->setting) != NULL);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_unsafe_setting_is_named)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
