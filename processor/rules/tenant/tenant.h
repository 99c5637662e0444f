/* One clinic, and the choices that it has made. */
#pragma once

#include "common/crypto/crypto.h"
#include "common/protocol/clinical.h"
#include "processor/rules/programme/mapping.h"
#include "processor/rules/programme/programme.h"
#include "processor/rules/tenant/message_rules.h"

typedef enum {
    SEALING_OFF,
    SEALING_ON,
    SEALING_REQUIRED,
} Sealing;

typedef struct {
    char text[3];
} Region;

/* What a site needs to publish. */
typedef struct {
    char *password;
    char *next_password; /* during a rotation */
    GArray *keys;        /* newest first; the rest still open what was sealed before */
    Id config_id;
} Credentials;

/* A programme as one tenant has it. */
typedef struct {
    const Programme *programme;
    MessageRules rules;
    int arm_count; /* while it has a trial running */
    MessageRules arms[ARM_LIMIT];
} TenantProgramme;

typedef struct {
    char *id;
    const char *name;
    const char *phone; /* as it was typed */
    Zone *zone;
    Region region;
    const char *groups;
    MessageRules rules;
    QuietHours quiet;
    GPtrArray *mappings;
    GArray *programmes;          /* the TenantProgrammes that those name, once they are resolved */
    const char *absent_services; /* mapped ones that the clinic is known not to have */
    const char *remind_statuses;
    bool require_consent;
    bool consent_covers_whatsapp;
    Duration missed_after;
    Duration keep_missing;   /* how long a missing patient stays listed; 0 for the watched days */
    Instant follow_up_since; /* when the ladders of any of its services last changed */
    bool paused;
    bool hold_when_silent;
    int64_t mass_change_visits;
    int64_t mass_change_percent;
    PauseDates pause_dates;
    int64_t monthly_budget;

    Sealing sealing;
    Workflows workflows;
    const char *attending; /* these three are rosters */
    const char *backup;
    const char *findings_contact;
    Duration alert_limit;
    Duration order_limit;

    Settings *settings;
    Credentials credentials;
    int shard;
    bool provisioned; /* the broker has its login */
    bool removing;
    char *problem; /* why it is set aside, and then its settings are not whole; or NULL */
} Tenant;

extern const Setting TENANT_SETTINGS[];

/* With default settings and no credentials. */
Tenant *tenant_new(const char *id);
/* Its settings and credentials. */
Tenant *tenant_copy(const Tenant *tenant);
/* A first password and sealing key, or else the next ones, which begins a rotation. */
void tenant_issue_credentials(Tenant *tenant);
/* What no single setting can check. */
MUST_USE bool tenant_check(const Tenant *tenant, GError **error);
/* ERROR_INVALID, saying how to turn it on, if it is off. */
MUST_USE bool tenant_check_workflow(const Tenant *tenant, Workflow workflow, GError **error);
void tenant_free(Tenant *tenant);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tenant, tenant_free)

const char *tenant_display_name(const Tenant *tenant);
/* Its own number, for patients to ring. The text is empty if it has none. */
Phone tenant_phone(const Tenant *tenant);
/* active, closed_today, paused, half_added, half_removed or set_aside */
const char *tenant_state(const Tenant *tenant, Instant now);
/* The end of a dated or weekly pause that has begun, or NEVER. */
Instant tenant_closed_until(const Tenant *tenant, Instant now);
bool tenant_is_in_dated_pause(const Tenant *tenant, Instant now);
/* Whether it has a pause that resuming would end. A closed weekday is none. */
bool tenant_is_paused(const Tenant *tenant, Instant now);

/* Finds its providers and programmes, in tables by name. */
MUST_USE bool tenant_resolve(Tenant *tenant, GHashTable *providers, GHashTable *programmes,
                             GError **error);
const TenantProgramme *tenant_programme(const Tenant *tenant, const char *name);
/* Its own for NULL. */
const MessageRules *tenant_rules_in(const Tenant *tenant, const Programme *programme);
/* Whether any is silent or private, so that a visit in the wrong one does harm. */
bool tenant_has_guarded_programme(const Tenant *tenant);
/* Its own rules at 0, then each programme's, then NULL. */
const MessageRules *tenant_rules_at(const Tenant *tenant, guint index);
/* In any of its rules. */
bool tenant_uses_sender(const Tenant *tenant, const char *sender);
bool tenant_uses_provider(const Tenant *tenant, const char *name);
