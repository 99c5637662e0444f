/* The input is the query and the body at each hook of each provider, and never passes as signed. */
#include "tests/fuzz/fuzz.h"

#include "common/base/text.h"
#include "common/http/form.h"
#include "processor/providers/provider.h"
#include "processor/rules/replies/reply_parser.h"

#include <inttypes.h>

static void check_reading(const ProviderType *type, const Incoming *incoming)
{
    g_autoptr(GPtrArray) callbacks = callbacks_new();
    g_autoptr(GPtrArray) tenants = g_ptr_array_new();
    if (!type->read_callbacks(incoming, callbacks, NULL))
        return;
    for (guint i = 0; i < callbacks->len; i++) {
        const char *text = ((const Callback *)callbacks->pdata[i])->text;
        g_assert(text == NULL || g_utf8_validate(text, -1, NULL));
        g_assert(text == NULL || reply_parse(text, tenants).intent <= INTENT_ACKNOWLEDGE);
    }
}

static void check_type(const ProviderType *type, const WebRequest *request, const GPtrArray *form)
{
    g_autoptr(Provider) provider = provider_new("sms", type->name, NULL);
    provider->secret = "secret";
    provider->signing_key = "secret";
    provider->sender = "1";
    g_autoptr(GPtrArray) hooks = text_split_list(type->hooks);
    for (guint i = 0; i < hooks->len; i++) {
        const CallbackAddress address = {"https://example.org", hooks->pdata[i], "guess"};
        g_autoptr(GPtrArray) callbacks = callbacks_new();
        g_autofree char *answer = NULL;
        g_assert(!provider_read_callbacks(provider, &address, request, callbacks, &answer, NULL));
        check_reading(type, &(Incoming){provider, hooks->pdata[i], NULL, request, form, form});
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GBytes) body = g_bytes_new_static(data, size);
    g_autofree char *text = g_strndup((const char *)data, size);
    g_autofree char *target = g_strconcat("/hooks/sms/reply?", text, NULL);
    g_autofree char *now = g_strdup_printf("%" PRId64, instant_now() / SECOND);
    g_autoptr(GHashTable) headers = g_hash_table_new(g_str_hash, g_str_equal);
    g_hash_table_insert(headers, (char *)"x-twilio-signature", target);
    g_hash_table_insert(headers, (char *)"webhook-signature", target);
    g_hash_table_insert(headers, (char *)"x-hub-signature-256", text);
    g_hash_table_insert(headers, (char *)"x-signature", text);
    g_hash_table_insert(headers, (char *)"x-timestamp", now);
    g_hash_table_insert(headers, (char *)"webhook-id", target);
    g_hash_table_insert(headers, (char *)"webhook-timestamp", now);
    const WebRequest request = {
        .method = "POST", .target = target, .headers = headers, .body = body};

    g_autoptr(GPtrArray) form = form_new();
    if (!form_parse(form, web_query(&request), NULL))
        g_ptr_array_set_size(form, 0);
    for (const ProviderType *const *type = PROVIDER_TYPES; *type != NULL; type++)
        check_type(*type, &request, form);
    return 0;
}
