/* How providers are doing: list and show. */

#include "common/base/text.h"
#include "common/cli/listing.h"
#include "processor/cli/centre.h"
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

const Command COMMAND_PROVIDER_LIST = {
    .name = "provider list",
    .summary = "List the providers, and whether each is up, down or paused.",
    .example = "provider list",
    .flags = FLAGS(JSON_FLAG, LIMIT_FLAG),
    LISTS(give_providers, "name,type,state,tenants,problem",
          "No providers. Add one with `clinicwire provider add`."),
};

const Command COMMAND_PROVIDER_SHOW = {
    .name = "provider show",
    ONE_ARGUMENT("NAME"),
    .summary = "Show a provider's settings without its secrets, and the callback URLs to give it.",
    .example = "provider show sms",
    .flags = FLAGS(JSON_FLAG),
    .run = show,
};
