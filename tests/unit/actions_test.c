/* What must hold of every action's definition. */
#include "processor/actions/action.h"
#include "tests/unit/table.h"

static bool names_file(const Parameter *parameter)
{
    return parameter->form != NULL &&
           (strstr(parameter->form, "FILE") != NULL || strstr(parameter->form, "FOLDER") != NULL ||
            (parameter->help != NULL && strstr(parameter->help, "FILE") != NULL));
}

static void only_a_command_can_name_a_file(void **state)
{
    g_autoptr(GPtrArray) actions = actions_all();
    int files = 0;
    for (guint i = 0; i < actions->len; i++) {
        const Action *action = actions->pdata[i];
        for (const Parameter *each = action->parameters; each->name != NULL; each++) {
            bool is_command_only = (each->traits & COMMAND_ONLY) != 0;
            assert_true(is_command_only || each->help != NULL);
            assert_true(is_command_only || !names_file(each));
            files += names_file(each);
        }
    }
    assert_true(files > 0);
}

static void each_is_named_once_and_can_be_reached(void **state)
{
    g_autoptr(GPtrArray) actions = actions_all();
    g_autoptr(GHashTable) routes = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) opposites = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < actions->len; i++) {
        const Action *action = actions->pdata[i];
        assert_ptr_equal(action_named(action->name), action);
        assert_true(action->route == NULL || g_hash_table_add(routes, (char *)action->route));
        assert_true(action->route != NULL || action->example != NULL ||
                    g_hash_table_contains(opposites, action));
        if (action->opposite == NULL)
            continue;
        /* The route's own role and scope are what the API checks. */
        const Action *opposite = action_named(action->opposite);
        assert_int_equal(opposite->role, action->role);
        assert_int_equal(opposite->scope, action->scope);
        g_hash_table_add(opposites, (Action *)opposite);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_a_command_can_name_a_file),
        cmocka_unit_test(each_is_named_once_and_can_be_reached),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
