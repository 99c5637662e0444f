#include "processor/actions/action.h"

/* Each file of actions has one table. */
extern const Action ALERT_ACTIONS[], ANNOUNCEMENT_ACTIONS[], CALL_ACTIONS[], FORGET_ACTIONS[],
    HOLD_ACTIONS[], ANSWER_ACTIONS[], OPT_OUT_ACTIONS[], PEOPLE_ACTIONS[], PHONE_ACTIONS[],
    PROGRAMME_ACTIONS[], PROVIDER_ACTIONS[], PROVIDER_TEST_ACTIONS[], REJECTED_ACTIONS[],
    REPLY_ACTIONS[], RESEND_ACTIONS[], SITE_LINK_ACTIONS[], TENANT_ACTIONS[],
    TENANT_ADDING_ACTIONS[], TOKEN_ACTIONS[], TRIAL_ACTIONS[];

static const Action *const TABLES[] = {
    ALERT_ACTIONS,    ANNOUNCEMENT_ACTIONS,  CALL_ACTIONS,     FORGET_ACTIONS,
    HOLD_ACTIONS,     ANSWER_ACTIONS,        OPT_OUT_ACTIONS,  PEOPLE_ACTIONS,
    PHONE_ACTIONS,    PROGRAMME_ACTIONS,     PROVIDER_ACTIONS, PROVIDER_TEST_ACTIONS,
    REJECTED_ACTIONS, REPLY_ACTIONS,         RESEND_ACTIONS,   SITE_LINK_ACTIONS,
    TENANT_ACTIONS,   TENANT_ADDING_ACTIONS, TOKEN_ACTIONS,    TRIAL_ACTIONS,
};

GPtrArray *actions_all(void)
{
    GPtrArray *all = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(TABLES); i++)
        for (const Action *action = TABLES[i]; action->name != NULL; action++)
            g_ptr_array_add(all, (Action *)action);
    return all;
}

const Action *action_named(const char *name)
{
    g_autoptr(GPtrArray) all = actions_all();
    for (guint i = 0; i < all->len; i++)
        if (text_equal(((const Action *)all->pdata[i])->name, name))
            return all->pdata[i];
    g_assert_not_reached();
}
