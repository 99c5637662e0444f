/*
 * The interface to providers. Each type is one file that defines a ProviderType: its settings, how
 * a message becomes a request, and what an answer means. It never waits, retries or touches the
 * store.
 */
#pragma once

#include "common/http_client.h"
#include "processor/rules/attempt.h"
#include "processor/store/catalogue.h"

/* It owns its text, apart from `kind`. */
typedef struct {
    Id id;
    char *tenant_id;
    char *appointment_uuid;
    const char *kind;
    char *to; /* E.164, or an email address */
    char *subject;
    char *text;
    Instant expires_at;
} Outgoing;

typedef struct ProviderType ProviderType;

/* Each type's table of settings fills in the members that it has a use for. */
typedef struct {
    char *name;
    const ProviderType *type;
    Settings *settings;
    int64_t rate;
    int64_t concurrency;
    Duration timeout;
    bool allow_plaintext;
    const char *ca_file;
    const char *url;
    const char *user;
    const char *secret;
    const char *sender;
    const char *path;
    bool idempotent;
    bool starttls;
} Provider;

struct ProviderType {
    const char *name;
    const char *summary;
    bool by_email;
    const Setting *settings;
    /* What no single setting can check. May be NULL. */
    bool (*check)(const Provider *provider, GError **error);
    HttpRequest *(*prepare)(const Provider *provider, const Outgoing *outgoing);
    /* Called only if an answer came. */
    SendResult (*interpret)(const HttpResponse *response);
    /* In place of those two, for a type that needs no network. */
    SendResult (*send_now)(const Provider *provider, const Outgoing *outgoing);
};

#define PROVIDER_AT(member) offsetof(Provider, member)

/* clang-format off */
/* Every type's table ends with these. */
#define PROVIDER_LIMITS(default_concurrency)                                                       \
    {"rate", setting_count, PROVIDER_AT(rate), .most = 100000,                                     \
     .help = "the most messages a second, from all workers together"},                             \
    {"concurrency", setting_count, PROVIDER_AT(concurrency), default_concurrency, .least = 1,      \
     .most = 5000, .help = "the most calls at once from one worker"},                              \
    {"timeout", setting_duration, PROVIDER_AT(timeout), "15s", .least = 100 * MILLISECOND,         \
     .most = 2 * MINUTE, .help = "how long to wait for an answer"},                                \
    {"ca_file", setting_text, PROVIDER_AT(ca_file), .help = "its CA; unset, the system's"},        \
    {"allow_plaintext", setting_switch, PROVIDER_AT(allow_plaintext), "no",                        \
     .help = "allow a link without TLS to another machine"},                                       \
    {0}
/* clang-format on */

extern const ProviderType PROVIDER_AFRICASTALKING;
extern const ProviderType PROVIDER_FILE;
extern const ProviderType PROVIDER_KANNEL;
extern const ProviderType PROVIDER_SMTP;
extern const ProviderType PROVIDER_TWILIO;
extern const ProviderType PROVIDER_WEBHOOK;
/* Ends with NULL. */
extern const ProviderType *const PROVIDER_TYPES[];

/* With default settings. */
Provider *provider_new(const char *name, const char *type_name, GError **error);
/* A copy of the stored one. */
Provider *provider_find(const Store *store, const char *name, GError **error);
MUST_USE bool provider_check(const Provider *provider, GError **error);
Provider *provider_ref(Provider *provider);
void provider_unref(Provider *provider);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Provider, provider_unref)

HttpRequest *provider_request(const Provider *provider, const Outgoing *outgoing);
SendResult provider_interpret(const Provider *provider, const HttpResponse *response);
void outgoing_clear(Outgoing *outgoing);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Outgoing, outgoing_clear)

/* Providers with their settings parsed, kept until the catalogue changes. */
typedef struct ProviderCache ProviderCache;
ProviderCache *provider_cache_new(void);
void provider_cache_free(ProviderCache *cache);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ProviderCache, provider_cache_free)
/* Borrowed. NULL if there is none, or this release cannot use it. */
Provider *provider_cache_get(ProviderCache *cache, const Store *store, const char *name);

/* For the types' own files. */

/* The provider's url, then `path`. */
char *provider_url(const Provider *provider, const char *path);
/* name=value&..., leaving out nulls. */
char *provider_form(const Field *fields);
/* The JSON that the webhook and file types both give. */
char *provider_json(const Outgoing *outgoing);
/* How many `unit`s are left before it expires; at least 1. */
int64_t provider_time_left(const Outgoing *outgoing, Duration unit);
/* Notes a decimal amount such as "-0.0075" on the result, if it is one. */
void provider_note_cost(SendResult *result, const char *amount, const char *currency);
