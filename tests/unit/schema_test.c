/* The numbering of the database's migrations. */
#include "tests/unit/support.h"

#include "processor/store/database/schema.h"

static void a_migrations_number_is_in_its_name(void **state)
{
    assert_int_equal(schema_migration_number("001_initial.sql"), 1);
    assert_int_equal(schema_migration_number("010_holds.sql"), 10);
    assert_int_equal(schema_migration_number("2_holds.sql"), 0);
    assert_int_equal(schema_migration_number("0002_holds.sql"), 0);
    assert_int_equal(schema_migration_number("002.sql"), 0);
    assert_int_equal(schema_migration_number("holds.sql"), 0);
}

/* A database that is past a number never runs a file that takes that number later. */
static void migrations_have_no_gap_and_no_duplicate(void **state)
{
    int expected = 0;
    for (const EmbeddedFile *file = MIGRATIONS; file->name != NULL; file++) {
        expected++;
        assert_int_equal(schema_migration_number(file->name), expected);
    }
    assert_int_equal(schema_version(), expected);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_migrations_number_is_in_its_name),
        cmocka_unit_test(migrations_have_no_gap_and_no_duplicate),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
