/* How providers are doing: list, show, pause, resume and test. */
#include "processor/cli/commands.h"

#include "common/base/text.h"
#include "common/cli/listing.h"
#include "processor/cli/centre.h"
#include "processor/store/access/audit.h"
#include "processor/store/sending/attempts.h"
#include "processor/store/tenant/catalogue.h"
#include "processor/transactions/sending/change_provider.h"
#include "processor/transactions/sending/report_attempts.h"
#include "processor/views/site/overview.h"

#include <stdio.h>

static bool give_providers(const Centre *centre, RowSink sink, GError **error)
{
    g_auto(Overview) overview = {0};
    g_autoptr(GPtrArray) no_tenants = g_ptr_array_new();
    if (!overview_take(&overview, centre->store, no_tenants, error))
        return false;
    overview_list_providers(&overview, centre->limit, sink);
    return true;
}

static bool list(const Args *args, GError **error)
{
    return centre_list(args, give_providers, "name,type,state,tenants,problem",
                       "No providers. Add one with `clinicwire provider add`.", error);
}

static void put_template(Json *shown, const ApprovedText *approved)
{
    g_autofree char *text = approved_text_to_submit(approved);
    g_autoptr(FilledText) example = approved_example(approved);
    g_autoptr(GPtrArray) buttons = text_split_list(example->has_buttons ? "Confirm,Cancel" : NULL);
    json_add_item(
        shown, "templatesToSubmit",
        FIELDS({"kind", as_text(kind_name(approved->kind))}, {"name", as_text(approved->name)},
               {"language", as_text(approved->language)}, {"text", as_text(text)},
               {"examples", as_texts(example->parameters)}, {"buttons", as_texts(buttons)},
               {"lifetimeSeconds", as_int(APPROVED_LIFETIME / SECOND)}));
}

static void print_template(const ApprovedText *approved)
{
    g_autofree char *text = approved_text_to_submit(approved);
    g_autoptr(FilledText) example = approved_example(approved);
    g_autofree char *examples = text_join(example->parameters, " | ");
    putchar('\n');
    listing_say("%s (%s), for the kind %s", approved->name, approved->language,
                kind_name(approved->kind));
    listing_say("  Body:     %s", text);
    listing_say("  Examples: %s", examples);
    if (example->has_buttons)
        puts("  Buttons:  two quick replies, in its language: first Confirm, then Cancel");
}

static void print_with_templates(bool json, const Field *fields, const Provider *provider)
{
    g_autoptr(GArray) all = listing_with_settings(fields, provider->settings);
    const GPtrArray *approved = provider->approved;
    if (json) {
        g_autoptr(Json) shown = json_from_fields(&g_array_index(all, Field, 0));
        for (guint i = 0; approved != NULL && i < approved->len; i++)
            put_template(shown, approved->pdata[i]);
        g_autofree char *line = json_format(shown);
        puts(line);
        return;
    }
    listing_print_one(false, &g_array_index(all, Field, 0));
    if (approved != NULL)
        printf("\nSubmit these in the category Utility, each with message_send_ttl_seconds = %d.\n"
               "Without that, WhatsApp goes on trying a reminder for 30 days.\n",
               (int)(APPROVED_LIFETIME / SECOND));
    for (guint i = 0; approved != NULL && i < approved->len; i++)
        print_template(approved->pdata[i]);
}

static bool show(const Args *args, GError **error)
{
    g_autoptr(Centre) centre = centre_open(args, error);
    g_autoptr(Provider) provider = centre != NULL ? centre_named_provider(centre, error) : NULL;
    if (provider == NULL)
        return false;
    /* A login or a token may be part of the URL. This copy is never saved. */
    g_autofree char *url = provider->url != NULL ? endpoint_without_secrets(provider->url) : NULL;
    if (url != NULL && !settings_set(provider->settings, "url", url, error))
        return false;
    const char *public_url = centre->config->public_url;
    g_autofree char *receipts = provider_callback_url(provider, public_url, "receipt");
    g_autofree char *opt_outs = provider_callback_url(provider, public_url, "optout");
    g_autofree char *reply_hook = provider_callback_url(provider, public_url, "reply");
    g_autofree char *replies = g_strconcat(reply_hook, provider->type->reply_query, NULL);
    print_with_templates(args_switch(args, "json"),
                         FIELDS({"name", as_text(provider->name)},
                                {"type", as_text(provider->type->name)},
                                {"receiptUrl", as_text(receipts)}, {"replyUrl", as_text(replies)},
                                {"optOutUrl", as_text(opt_outs)}),
                         provider);
    if (public_url == NULL && provider->type->hooks != NULL)
        (void)fputs("Set public_url to see its callback URLs.\n", stderr);
    return true;
}

static bool set_paused(const Args *args, bool paused, GError **error)
{
    const char *name = args_at(args, 0);
    g_autoptr(Centre) centre = centre_open(args, error);
    if (centre == NULL || catalogue_provider(centre->store, name, error) == NULL ||
        !send_limits_pause_provider(centre->store, name, paused, error) ||
        !audit_add(centre->store, paused ? "provider pause" : "provider resume", name, NULL, error))
        return false;
    puts(paused ? "Paused. Its messages go by each tenant's next provider, or wait."
                : "Resumed. What has waited goes at a rising pace.");
    return true;
}

static bool pause_provider(const Args *args, GError **error)
{
    return set_paused(args, true, error);
}

static bool resume_provider(const Args *args, GError **error)
{
    return set_paused(args, false, error);
}

static char *read_recipient(const Centre *centre, const Provider *provider, GError **error)
{
    const char *to = args_required_flag(centre->args, "to", error);
    Phone phone;
    if (to == NULL)
        return NULL;
    if (channel_traits(provider->type->channel)->address == ADDRESS_PHONE)
        return centre_read_phone(centre, "to", &phone, error) ? g_strdup(phone.text) : NULL;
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

static bool test(const Args *args, GError **error)
{
    static const char *const MEANINGS[] = {
        [OUTCOME_RETRY] = "it was not sent; check its url and the network, or try again later",
        [OUTCOME_FAILED] =
            ("it was refused for good; check the recipient, or the account if others "
             "are refused too"),
        [OUTCOME_ACCOUNT] = "it was refused because of the account or the settings",
        [OUTCOME_UNKNOWN] = "it may or may not have been sent; see whether it arrives",
    };
    g_autoptr(Centre) centre = centre_open(args, error);
    g_autoptr(Provider) provider = centre != NULL ? centre_named_provider(centre, error) : NULL;
    if (provider == NULL)
        return false;
    const char *text = args_flag(args, "text");
    g_auto(Outgoing) outgoing = {
        .id = id_random(),
        .tenant_id = g_strdup(centre->tenant_id),
        .kind = "test",
        .to = read_recipient(centre, provider, error),
        .subject = g_strdup("A test from Clinicwire"),
        .text = g_utf8_make_valid(text != NULL ? text : "This is a test from Clinicwire.", -1),
        .expires_at = instant_now() + HOUR,
    };
    if (provider->approved != NULL && text == NULL)
        outgoing.approved = approved_example(provider->approved->pdata[0]);
    if (outgoing.to == NULL ||
        (provider_awaits_discovery(provider) && !discover(centre->store, provider, error)) ||
        !audit_add(centre->store, "provider test", provider->name, NULL, error))
        return false;
    Instant began = instant_now();
    SendResult result = provider_send_and_wait(provider, &outgoing);
    if (!record_test(centre->store, provider, &outgoing, began, &result, error))
        return fail_within(error, "the test was tried (%s), but not recorded: ", result.detail);
    if (result.outcome != OUTCOME_ACCEPTED)
        return fail(error, ERROR_UNAVAILABLE, "%s: %s (%s)", provider->name,
                    MEANINGS[result.outcome], result.detail);
    printf("%s accepted the message (%s).\n", provider->name, result.detail);
    const DirectAttempt accepted = {provider->name, outgoing.to, began, &result};
    return STORE_TRANSACT(centre->store, error, report_attempts, &accepted, 1);
}

const Command COMMAND_PROVIDER_LIST = {
    .name = "provider list",
    .summary = "List the providers, and whether each is up, down or paused.",
    .example = "provider list",
    .flags = FLAGS(JSON_FLAG, LIMIT_FLAG),
    .run = list,
};

const Command COMMAND_PROVIDER_SHOW = {
    .name = "provider show",
    ONE_ARGUMENT("NAME"),
    .summary = "Show a provider's settings without its secrets, and the callback URLs to give it.",
    .example = "provider show sms",
    .flags = FLAGS(JSON_FLAG),
    .run = show,
};

const Command COMMAND_PROVIDER_PAUSE = {
    .name = "provider pause",
    ONE_ARGUMENT("NAME"),
    .summary = "Send nothing through a provider until it is resumed.",
    .example = "provider pause sms",
    .run = pause_provider,
};

const Command COMMAND_PROVIDER_RESUME = {
    .name = "provider resume",
    ONE_ARGUMENT("NAME"),
    .summary = "Send through a paused provider again.",
    .example = "provider resume sms",
    .run = resume_provider,
};

const Command COMMAND_PROVIDER_TEST = {
    .name = "provider test",
    ONE_ARGUMENT("NAME"),
    .summary = "Send one real message, and explain any failure. Success closes its circuit.",
    .example = "provider test sms --to +254700000001",
    .flags = FLAGS({"to", "NUMBER", "The number with its country code, or an email address"},
                   {"text", "TEXT", "What to send"},
                   {"tenant", "ID", "Read the number as this tenant's clerks would type it"}),
    .run = test,
};
