/* The input is the query and the body at each hook of each provider, and never passes as signed. */
#include "tests/fuzz/fuzz.h"

#include "common/base/text.h"
#include "common/http/form.h"
#include "processor/providers/provider.h"
#include "processor/rules/replies/reply_parser.h"

#include <inttypes.h>

static void check_reading(const ProviderType *type, const Incoming *incoming)
{
    g_auto(Callback) callback = {0};
    g_autoptr(GPtrArray) tenants = g_ptr_array_new();
    if (!type->read_callback(incoming, &callback, NULL) || callback.text == NULL)
        return;
    g_assert(g_utf8_validate(callback.text, -1, NULL));
    g_assert(reply_parse(callback.text, tenants).intent <= INTENT_ACKNOWLEDGE);
}

static void check_type(const ProviderType *type, const WebRequest *request, const GPtrArray *form)
{
    g_autoptr(Provider) provider = provider_new("sms", type->name, NULL);
    provider->secret = "secret";
    g_autoptr(GPtrArray) hooks = text_split_list(type->hooks);
    for (guint i = 0; i < hooks->len; i++) {
        const CallbackAddress address = {"https://example.org", hooks->pdata[i], "guess"};
        g_auto(Callback) callback = {0};
        g_assert(!provider_read_callback(provider, &address, request, &callback, NULL));
        check_reading(type, &(Incoming){hooks->pdata[i], NULL, request, form, form});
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
