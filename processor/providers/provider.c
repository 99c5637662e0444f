#include "processor/providers/provider.h"

#include "common/base/log.h"
#include "common/base/text.h"
#include "common/config/endpoint.h"

#include <inttypes.h>
#include <string.h>

#define HIGHEST_COST 1e9
#define LONGEST_SENDER 100

/* One line for each type's file. */
#define EACH_TYPE(TYPE)           \
    TYPE(PROVIDER_AFRICASTALKING) \
    TYPE(PROVIDER_ANDROID)        \
    TYPE(PROVIDER_FILE)           \
    TYPE(PROVIDER_KANNEL)         \
    TYPE(PROVIDER_SMTP)           \
    TYPE(PROVIDER_TWILIO)         \
    TYPE(PROVIDER_WEBHOOK)        \
    TYPE(PROVIDER_WHATSAPP)

#define DECLARE(name) extern const ProviderType name;
#define ADDRESS_OF(name) &(name),
EACH_TYPE(DECLARE)
const ProviderType *const PROVIDER_TYPES[] = {EACH_TYPE(ADDRESS_OF) NULL};

struct ProviderCache {
    int64_t edition;
    GHashTable *providers;
};

Provider *provider_new(const char *name, const char *type_name, GError **error)
{
    g_autoptr(GString) known = g_string_new(NULL);
    for (const ProviderType *const *type = PROVIDER_TYPES; *type != NULL; type++) {
        g_string_append_printf(known, "%s%s", known->len > 0 ? ", " : "", (*type)->name);
        if (!text_alike((*type)->name, type_name))
            continue;
        Provider *provider = g_rc_box_new0(Provider);
        provider->name = g_strdup(name);
        provider->type = *type;
        provider->idempotent = (*type)->is_idempotent;
        provider->takes_replies = channel_traits((*type)->channel)->has_buttons;
        provider->settings = settings_new((*type)->settings, provider);
        return provider;
    }
    error_set(error, ERROR_USAGE, "\"%s\" is not a type of provider; they are %s", type_name,
              known->str);
    return NULL;
}

Provider *provider_from_stored(const StoredProvider *stored, GError **error)
{
    g_autoptr(Provider) provider =
        stored != NULL ? provider_new(stored->name, stored->type, error) : NULL;
    if (provider == NULL || !provider_import(provider, stored, error))
        return NULL;
    return g_steal_pointer(&provider);
}

bool provider_import(Provider *provider, const StoredProvider *stored, GError **error)
{
    if (stored->settings == NULL)
        return fail(error, ERROR_INVALID,
                    "its stored settings are damaged, or were sealed by a newer release");
    return settings_import(provider->settings, stored->settings, error);
}

bool provider_check(const Provider *provider, GError **error)
{
    if (!settings_check_required(provider->settings, error))
        return fail_advising(error, "give it with --set KEY=VALUE");
    if (provider->url != NULL && !provider->type->checks_own_url) {
        g_autoptr(Endpoint) endpoint = endpoint_parse(provider->url, "https,http", error);
        if (endpoint == NULL || !endpoint_check_secure(endpoint, provider->allow_plaintext, error))
            return fail_within(error, "url: ");
    }
    if (provider->callback_token != NULL &&
        !g_regex_match_simple("^[A-Za-z0-9_-]{16,}\\z", provider->callback_token, 0, 0))
        return fail(error, ERROR_INVALID, "callback_token: use 16 or more letters and digits");
    return provider->type->check == NULL || provider->type->check(provider, error);
}

Provider *provider_ref(Provider *provider)
{
    return g_rc_box_acquire(provider);
}

static void provider_clear(void *data)
{
    Provider *provider = data;
    g_free(provider->name);
    settings_free(provider->settings);
    g_clear_pointer(&provider->approved, g_ptr_array_unref);
}

void provider_unref(Provider *provider)
{
    if (provider != NULL)
        g_rc_box_release_full(provider, provider_clear);
}

bool provider_awaits_discovery(const Provider *provider)
{
    const char *key = provider->type->discovered_key;
    return key != NULL && settings_given(provider->settings, key) == NULL;
}

bool provider_answers_at_once(const Provider *provider, const Outgoing *outgoing,
                              SendResult *result)
{
    if (provider_awaits_discovery(provider))
        *result = send_result(OUTCOME_ACCOUNT,
                              "its %s is not known; `clinicwire provider test %s` says why",
                              provider->type->discovered_key, provider->name);
    else if (provider->type->send_now != NULL)
        *result = provider->type->send_now(provider, outgoing);
    else
        return false;
    return true;
}

static HttpRequest *with_link_settings(const Provider *provider, HttpRequest *request)
{
    request->timeout = provider->timeout;
    request->ca_file = g_strdup(provider->ca_file);
    return request;
}

HttpRequest *provider_request(const Provider *provider, const Outgoing *outgoing)
{
    return with_link_settings(provider, provider->type->prepare(provider, outgoing));
}

HttpResponse *provider_perform(const Provider *provider, HttpRequest *request)
{
    return http_perform(with_link_settings(provider, request));
}

SendResult provider_interpret(const Provider *provider, const HttpResponse *response)
{
    if (response->status == 0 && response->request_left)
        return send_result(OUTCOME_UNKNOWN, "no answer after the request left (%s)",
                           response->failure);
    if (response->status == 0)
        return send_result(OUTCOME_RETRY, "not reached (%s)", response->failure);
    SendResult result = provider->type->interpret(response);
    if (result.outcome == OUTCOME_RETRY)
        result.retry_after = response->retry_after;
    return result;
}

SendResult provider_send_and_wait(const Provider *provider, const Outgoing *outgoing)
{
    SendResult result;
    if (provider_answers_at_once(provider, outgoing, &result))
        return result;
    g_autoptr(HttpRequest) request = provider_request(provider, outgoing);
    g_autoptr(HttpResponse) response = http_perform(request);
    return provider_interpret(provider, response);
}

char *provider_sender(const Provider *provider)
{
    if (provider->sender == NULL)
        return g_strconcat("provider ", provider->name, NULL);
    g_autofree char *lower = g_utf8_strdown(provider->sender, -1);
    g_auto(GStrv) pieces = g_strsplit_set(lower, "+ -()", -1);
    g_autofree char *plain = g_strjoinv("", pieces);
    return text_shortened(plain, LONGEST_SENDER);
}

void outgoing_clear(Outgoing *outgoing)
{
    g_free(outgoing->tenant_id);
    g_free(outgoing->appointment_uuid);
    g_free(outgoing->to);
    g_free(outgoing->subject);
    g_free(outgoing->text);
    filled_text_free(outgoing->approved);
    g_free(outgoing->receipt_url);
    *outgoing = (Outgoing){0};
}

ProviderCache *provider_cache_new(void)
{
    ProviderCache *cache = g_new0(ProviderCache, 1);
    cache->providers =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)provider_unref);
    return cache;
}

void provider_cache_free(ProviderCache *cache)
{
    g_hash_table_unref(cache->providers);
    g_free(cache);
}

Provider *provider_cache_get(ProviderCache *cache, const StoredProvider *stored, int64_t edition)
{
    if (cache->edition != edition)
        g_hash_table_remove_all(cache->providers);
    cache->edition = edition;
    if (stored == NULL)
        return NULL;
    if (g_hash_table_contains(cache->providers, stored->name))
        return g_hash_table_lookup(cache->providers, stored->name);

    g_autoptr(GError) error = NULL;
    Provider *provider = provider_from_stored(stored, &error);
    if (provider == NULL)
        LOG_WARNING("provider.unusable", {"name", as_text(stored->name)},
                    {"problem", as_text(error->message)});
    g_hash_table_insert(cache->providers, g_strdup(stored->name), provider);
    return provider;
}

const GatewayCode *provider_find_code(const GatewayCode *codes, int64_t code)
{
    for (const GatewayCode *each = codes; each->meaning != NULL; each++)
        if (code >= each->code && code <= MAX(each->code, each->last))
            return each;
    return NULL;
}

SendResult provider_result_of_code(const GatewayCode *known, const char *word, int64_t code)
{
    SendResult result =
        send_result(known->outcome, "%s %" PRId64 ": %s", word, code, known->meaning);
    result.reason = known->reason;
    result.refusal = known->outcome == OUTCOME_FAILED && !known->blames_recipient ? code : 0;
    return result;
}

HttpRequest *provider_new_request(const Provider *provider, const char *method, const char *path)
{
    g_autofree char *url =
        g_strconcat(provider->url, g_str_has_suffix(provider->url, "/") ? path + 1 : path, NULL);
    return http_request_new(method, url);
}

char *provider_json(const Outgoing *outgoing)
{
    return json_format_fields(
        FIELDS({"id", as_text(outgoing->id.text)}, {"tenantId", as_text(outgoing->tenant_id)},
               {"appointmentUuid", as_text(outgoing->appointment_uuid)},
               {"kind", as_text(outgoing->kind)}, {"to", as_text(outgoing->to)},
               {"text", as_text(outgoing->text)}, {"expiresAt", as_time(outgoing->expires_at)}));
}

int64_t provider_time_left(const Outgoing *outgoing, Duration unit)
{
    int64_t left = (outgoing->expires_at - instant_now()) / unit;
    return MAX(left, 1);
}

void provider_note_cost(SendResult *result, const char *amount, const char *currency)
{
    if (amount == NULL || currency == NULL || strlen(currency) != 3 || !g_str_is_ascii(currency))
        return;
    double cost = g_ascii_strtod(amount + strspn(amount, "-"), NULL);
    if (cost > 0 && cost < HIGHEST_COST) {
        result->cost = (int64_t)(cost * 1e6 + 0.5);
        g_strlcpy(result->currency, currency, sizeof result->currency);
    }
}
