/* One real message through a provider, to see that it works. */
#include "processor/actions/action.h"

#include "processor/store/sending/attempts.h"
#include "processor/store/tenant/catalogue.h"
#include "processor/transactions/sending/change_provider.h"
#include "processor/transactions/sending/report_attempts.h"
#include "processor/views/tenant/typed.h"

static char *read_recipient(const Act *act, const Provider *provider, GError **error)
{
    const char *to = act_text(act, "to");
    const Tenant *tenant = act->tenant_id != NULL ? act_tenant(act, NULL) : NULL;
    Phone phone;
    if (channel_traits(provider->type->channel)->address == ADDRESS_PHONE)
        return typed_number(act->args, "to", tenant, &phone, error) ? g_strdup(phone.text) : NULL;
    if (email_is_plausible(to))
        return g_strdup(to);
    error_set(error, ERROR_USAGE, "%s sends email, so --to takes an address", provider->name);
    return NULL;
}

static bool record_test(Store *store, const Provider *provider, const Outgoing *outgoing,
                        Instant began, const SendResult *result, GError **error)
{
    const StaffAttempt attempt = {
        .id = &outgoing->id,
        .tenant_id = outgoing->tenant_id,
        .provider = provider->name,
        .started_at = began,
        .segments = channel_segments(provider->type->channel, outgoing->text),
        .price = &provider->price,
        .result = result,
        .is_test = true,
    };
    return STORE_TRANSACT(store, error, attempts_add_for_staff, &attempt);
}

static bool discover(Store *store, Provider *provider, GError **error)
{
    const char *key = provider->type->discovered_key;
    g_autofree char *value = provider->type->discover(provider, error);
    if (value == NULL) {
        error_reclass(error, ERROR_UNAVAILABLE);
        return fail_within(error, "%s: its %s was not found: ", provider->name, key);
    }
    return STORE_RECONFIGURE(store, error, change_provider_discovered, provider, value) &&
           settings_set(provider->settings, key, value, error);
}

static bool load(Act *act, GError **error)
{
    Provider *provider =
        provider_from_stored(catalogue_provider(act->store, act->subject, error), error);
    act_plan(act, provider, (GDestroyNotify)provider_unref);
    g_autofree char *to = provider != NULL ? read_recipient(act, provider, error) : NULL;
    return to != NULL &&
           (!provider_awaits_discovery(provider) || discover(act->store, provider, error));
}

static bool audit_provider(Act *act, GError **error G_GNUC_UNUSED)
{
    act_audit(act, act->subject, NULL);
    return true;
}

static bool send_test(Act *act, GError **error)
{
    static const char *const MEANINGS[] = {
        [OUTCOME_RETRY] = "it was not sent; check its url and the network, or try again later",
        [OUTCOME_FAILED] =
            ("it was refused for good; check the recipient, or the account if others "
             "are refused too"),
        [OUTCOME_ACCOUNT] = "it was refused because of the account or the settings",
        [OUTCOME_UNKNOWN] = "it may or may not have been sent; see whether it arrives",
    };
    Provider *provider = act->plan;
    const char *text = act_text(act, "text");
    g_auto(Outgoing) outgoing = {
        .id = id_random(),
        .tenant_id = g_strdup(act->tenant_id),
        .kind = "test",
        .to = read_recipient(act, provider, NULL),
        .subject = g_strdup("A test from Clinicwire"),
        .text = g_utf8_make_valid(text != NULL ? text : "This is a test from Clinicwire.", -1),
        .expires_at = instant_now() + HOUR,
    };
    if (provider->approved != NULL && text == NULL)
        outgoing.approved = approved_example(provider->approved->pdata[0]);
    Instant began = instant_now();
    SendResult result = provider_send_and_wait(provider, &outgoing);
    if (!record_test(act->store, provider, &outgoing, began, &result, error))
        return fail_within(error, "the test was tried (%s), but not recorded: ", result.detail);
    if (result.outcome != OUTCOME_ACCEPTED)
        return fail(error, ERROR_UNAVAILABLE, "%s: %s (%s)", provider->name,
                    MEANINGS[result.outcome], result.detail);
    act_say(act, "%s accepted the message (%s).", provider->name, result.detail);
    const DirectAttempt accepted = {provider->name, outgoing.to, began, &result};
    return STORE_TRANSACT(act->store, error, report_attempts, &accepted, 1);
}

const Action PROVIDER_TEST_ACTIONS[] = {
    {"provider test", ROLE_OPERATOR, SCOPE_ANY,
     .summary = "Send one real message, and explain any failure. Success closes its circuit.",
     .example = "provider test sms --to +254700000001",
     PARAMETERS({"name", "NAME", SUBJECT | NEEDED, "The provider"},
                {"to", "NUMBER", NEEDED, "The number with its country code, or an email address"},
                {"text", "TEXT", OPTIONAL, "What to send"},
                TENANT("Read the number as this tenant's clerks would type it")),
     .prepare = load, .run = audit_provider, .finish = send_test},
    {0},
};
