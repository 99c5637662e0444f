/* What running many tenants at once leans on. */
#include "tests/unit/support.h"

#include "processor/rules/site/site.h"

static void a_group_is_a_plain_name(void **state)
{
    g_autoptr(Tenant) tenant = tenant_new("clinic");
    g_autofree char *lengthy = g_strnfill(64, 'a');
    assert_true(settings_set(tenant->settings, "groups", "Murang'a, Ségou 2,partner-a", NULL));
    const char *const wrong[] = {"a;b", "a/b", "-a", lengthy,
                                 "a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p,q,r,s,t,u"};
    for (size_t i = 0; i < G_N_ELEMENTS(wrong); i++)
        assert_false(settings_set(tenant->settings, "groups", wrong[i], NULL));
}

static void an_hour_is_quiet_from_nightfall_until_morning(void **state)
{
    static const struct {
        const char *settings;
        bool is_quiet;
    } CASES[] = {
        {"quiet=21:00-07:00 remind_at=21:00", true},
        {"quiet=21:00-07:00 remind_at=06:59", true},
        {"quiet=21:00-07:00 remind_at=07:00", false},
        {"quiet=none remind_at=00:00", false},
        {"quiet=21:00-07:00", false},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_autoptr(Tenant) tenant = tenant_with(CASES[i].settings);
        assert_int_equal(calendar_hour_is_quiet(&tenant->quiet, tenant->rules.remind_at),
                         CASES[i].is_quiet);
    }
}

static void live_trouble_is_above_sites_that_never_connected(void **state)
{
    const int ranks[] = {site_rank(SITE_SILENT, true),    site_rank(SITE_BEHIND, false),
                         site_rank(SITE_IN_SYNC, true),   site_rank(SITE_NEVER_CONNECTED, true),
                         site_rank(SITE_NO_AGENT, false), site_rank(SITE_IN_SYNC, false)};
    for (size_t i = 1; i < G_N_ELEMENTS(ranks); i++)
        assert_true(ranks[i - 1] < ranks[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_group_is_a_plain_name),
        cmocka_unit_test(an_hour_is_quiet_from_nightfall_until_morning),
        cmocka_unit_test(live_trouble_is_above_sites_that_never_connected),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
