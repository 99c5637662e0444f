/*
 * The interface to providers. Each type is one file that defines a ProviderType: its settings, how
 * a message becomes a request, and what an answer means. It never retries or touches the store,
 * and only `discover` and `recall` wait for the network.
 */
#pragma once

#include "common/http/http_client.h"
#include "common/http/web.h"
#include "processor/rules/sending/attempt.h"
#include "processor/rules/sending/callback.h"
#include "processor/rules/sending/price.h"
#include "processor/rules/tenant/message_rules.h"
#include "processor/rules/text/approved.h"

/* It owns its text, apart from `kind`. */
typedef struct {
    Id id;
    char *tenant_id;
    char *appointment_uuid;
    const char *kind;
    char *to; /* E.164, or an email address */
    char *subject;
    char *text;
    FilledText *approved; /* the same, for a channel that takes only approved texts */
    Instant expires_at;
    int64_t attempt;
    int64_t undelivered; /* the last attempt that a receipt said had failed, or 0 */
    char *receipt_url;   /* NULL if the provider has nowhere to send one */
} Outgoing;

typedef struct ProviderType ProviderType;

/* Each type's table of settings fills in the members that it has a use for. */
typedef struct {
    char *name;
    const ProviderType *type;
    Settings *settings;
    int64_t rate;
    Duration interval;
    int64_t concurrency;
    Duration timeout;
    Price price;
    bool allow_plaintext;
    const char *ca_file;
    const char *url;
    const char *user;
    const char *secret;
    const char *sender;
    const char *path;
    bool idempotent;
    bool starttls;
    bool takes_replies;
    bool drop_accents;
    const char *callback_token;
    const char *signing_key;
    const char *verify_token;
    const char *device;
    Duration quiet_after;
    GPtrArray *approved; /* ApprovedTexts; NULL if it sends any text */
} Provider;

/* A request at one of a provider's hooks. */
typedef struct {
    const Provider *provider;
    const char *hook;
    const char *url; /* as the provider knows it; NULL if public_url is not set */
    const WebRequest *request;
    const GPtrArray *query;
    const GPtrArray *form; /* its body's fields */
} Incoming;

struct ProviderType {
    const char *name;
    const char *summary;
    Channel channel;
    bool checks_own_url; /* since it is not HTTP */
    bool is_idempotent;  /* whatever its settings */
    const Setting *settings;
    /* What no single setting can check. May be NULL. */
    bool (*check)(const Provider *provider, GError **error);
    HttpRequest *(*prepare)(const Provider *provider, const Outgoing *outgoing);
    /* Called only if an answer came. */
    SendResult (*interpret)(const HttpResponse *response);
    /* In place of those two, for a type that needs no network. */
    SendResult (*send_now)(const Provider *provider, const Outgoing *outgoing);

    /* A setting without which nothing is sent, and which the gateway is asked for if it is unset.
     * Both may be NULL. The error is ERROR_USAGE if a person must choose. */
    const char *discovered_key;
    char *(*discover)(const Provider *provider, GError **error);
    /* Asks what became of an accepted message, and if `wants_it_back` has it dropped unless it has
     * left. The receipt stays empty while the message waits. Of `outgoing` it has only `id` and
     * `undelivered`. May be NULL. */
    bool (*recall)(const Provider *provider, const Outgoing *outgoing, bool wants_it_back,
                   Callback *receipt, GError **error);

    /* Those of receipt, reply and optout that it calls back with; NULL for a type with none. */
    const char *hooks;
    /* NULL for a type that signs nothing, whose URLs then hold a secret. */
    bool (*is_signed)(const Provider *provider, const Incoming *incoming);
    bool (*read_callbacks)(const Incoming *incoming, GPtrArray *callbacks, GError **error);
    /* What to answer a GET that checks the URL, or NULL to refuse it. May itself be NULL. */
    const char *(*handshake)(const Provider *provider, const Incoming *incoming);
    bool calls_back_in_json;
    const char *reply_query;     /* for the end of the reply URL, if it needs one */
    const char *callback_answer; /* XML, if it needs any */
};

#define PROVIDER_AT(member) offsetof(Provider, member)

/* clang-format off */
#define PROVIDER_REPLIES                                                                           \
    {"replies", setting_switch, PROVIDER_AT(takes_replies), "no",                                  \
     .help = "patients' replies reach the web role, so reminders may invite them"}
#define PROVIDER_CALLBACK_TOKEN                                                                    \
    {"callback_token", setting_text, PROVIDER_AT(callback_token), .secret = true, .most = 100,     \
     .help = "the secret in its callback URLs; unset, a new one is made"}
/* Every type's table ends with these. */
#define PROVIDER_LIMITS(default_concurrency)                                                       \
    {"rate", setting_count, PROVIDER_AT(rate), .most = 100000,                                     \
     .help = "the most messages a second, from all workers together"},                             \
    {"concurrency", setting_count, PROVIDER_AT(concurrency), default_concurrency, .least = 1,      \
     .most = 5000, .help = "the most requests at once from one worker"},                              \
    {"timeout", setting_duration, PROVIDER_AT(timeout), "15s", .least = 100 * MILLISECOND,         \
     .most = 2 * MINUTE, .help = "how long to wait for an answer"},                                \
    {"price", setting_price, PROVIDER_AT(price),                                                   \
     .help = "of an SMS segment or other message, such as 0.80 KES, if it states no cost"},        \
    {"drop_accents", setting_switch, PROVIDER_AT(drop_accents), "no",                              \
     .help = "take accents off letters where that makes a patient's text fit GSM-7"},              \
    {"ca_file", setting_text, PROVIDER_AT(ca_file), .help = "its CA; unset, the system's"},        \
    {"allow_plaintext", setting_switch, PROVIDER_AT(allow_plaintext), "no",                        \
     .help = "allow a link without TLS to another machine"},                                       \
    {0}
/* clang-format on */

/* Ends with NULL. */
extern const ProviderType *const PROVIDER_TYPES[];

/* With default settings. */
Provider *provider_new(const char *name, const char *type_name, GError **error);
/* With its settings parsed. NULL for NULL, so that a failed lookup can be passed on. */
Provider *provider_from_stored(const StoredProvider *stored, GError **error);
/* Takes what it can of the stored settings, so that the rest can be given again. */
bool provider_import(Provider *provider, const StoredProvider *stored, GError **error);
MUST_USE bool provider_check(const Provider *provider, GError **error);
Provider *provider_ref(Provider *provider);
void provider_unref(Provider *provider);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Provider, provider_unref)

/* Whether it has a discovered_key that is not set yet. */
bool provider_awaits_discovery(const Provider *provider);
/* True, with the result, if the message takes no request. */
bool provider_answers_at_once(const Provider *provider, const Outgoing *outgoing,
                              SendResult *result);
HttpRequest *provider_request(const Provider *provider, const Outgoing *outgoing);
SendResult provider_interpret(const Provider *provider, const HttpResponse *response);
SendResult provider_send_and_wait(const Provider *provider, const Outgoing *outgoing);

/* What patients see as the sender, in one spelling. */
char *provider_sender(const Provider *provider);

#define HOOKS_PATH "/hooks/"
#define CALLBACK_REFUSAL "wrong signature or secret; see `clinicwire provider show` for the URLs"
typedef struct {
    const char *public_url;
    const char *hook;
    const char *token; /* from the path, or NULL */
} CallbackAddress;

/* NULL if there is no public_url, or the type has no such hook. */
char *provider_callback_url(const Provider *provider, const char *public_url, const char *hook);
/* Adds to `callbacks`. *answer is what a handshake expects. ERROR_DENIED unless it is genuine. */
MUST_USE bool provider_read_callbacks(const Provider *provider, const CallbackAddress *address,
                                      const WebRequest *request, GPtrArray *callbacks,
                                      char **answer, GError **error);
/* By when it must call back again to count as up; NEVER if it need not. */
Instant provider_callback_due(const Provider *provider, Instant now);

void outgoing_clear(Outgoing *outgoing);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Outgoing, outgoing_clear)

/* Providers with their settings parsed, kept until the catalogue changes. */
typedef struct ProviderCache ProviderCache;
ProviderCache *provider_cache_new(void);
void provider_cache_free(ProviderCache *cache);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ProviderCache, provider_cache_free)
/* Borrowed. NULL for NULL, or if this release cannot use it. A new `edition` empties the cache. */
Provider *provider_cache_get(ProviderCache *cache, const StoredProvider *stored, int64_t edition);

/* For the types' own files. */

/* What one of a gateway's own codes means. A table of them ends with {0}. */
typedef struct {
    int64_t code;
    Outcome outcome;
    const char *meaning;
    int64_t last;          /* if it stands for all the codes up to this one */
    Reason reason;         /* for the message, if the code gives one */
    bool blames_recipient; /* it cannot be the account's fault, however many come in a row */
} GatewayCode;

/* NULL for one that is not listed. */
const GatewayCode *provider_find_code(const GatewayCode *codes, int64_t code);
/* `word` is what the gateway calls its codes, such as "error". */
SendResult provider_result_of_code(const GatewayCode *known, const char *word, int64_t code);
/* A request to the provider's url, then `path`. */
HttpRequest *provider_new_request(const Provider *provider, const char *method, const char *path);
/* Sends the request with the provider's timeout and CA, and waits for the answer. */
HttpResponse *provider_perform(const Provider *provider, HttpRequest *request);
/* The receipt URL with our id for the attempt, then `more`; or NULL. And the reading of that id. */
char *provider_receipt_url(const Outgoing *outgoing, const char *more);
void provider_read_receipt_url(const Incoming *incoming, Callback *callback);
/* Whether `signature`, which may be NULL, is signing_key's HMAC of the body and then `more`. */
bool provider_is_hmac_hex(const Provider *provider, const Incoming *incoming, const char *more,
                          const char *signature);
/* The JSON that the webhook and file types both give. */
char *provider_json(const Outgoing *outgoing);
/* How many `unit`s are left before it expires; at least 1. */
int64_t provider_time_left(const Outgoing *outgoing, Duration unit);
/* Notes a decimal amount such as "-0.0075" on the result, if it is one. */
void provider_note_cost(SendResult *result, const char *amount, const char *currency);
/* ISO 8601, in UTC unless it has an offset, or seconds since the epoch. Anything else is NEVER,
 * since a STOP must not be refused for its date. */
Instant provider_read_time(const char *text);
