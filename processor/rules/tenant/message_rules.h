/* Which messages an appointment gets, when, in what words, and through which providers. */
#pragma once

#include "processor/rules/contact/channel.h"
#include "processor/rules/tenant/calendar.h"

#define LONGEST_OFFSET (90 * DAY)
#define OFFSET_LIMIT 8
#define STEP_LIMIT 5

typedef struct {
    int count;
    Duration before_start[OFFSET_LIMIT]; /* longest first */
} Offsets;

/* A ladder of follow-ups. */
typedef struct {
    int count;
    Duration after_start[STEP_LIMIT]; /* soonest first */
} Steps;

/* What all roles know of a provider. Only providers/ reads its settings. */
typedef struct {
    char *name;
    char *type;
    Channel channel;
    bool idempotent;
    bool takes_replies;
    char *sender; /* what patients see and answer; providers may share one */
    GBytes *settings;
} StoredProvider;

typedef struct {
    GPtrArray *provider_names; /* in order */
    GPtrArray *providers;      /* their StoredProviders, borrowed, once they are resolved */
    Offsets offsets;
    TimeOfDay remind_at; /* set for booking by the day */
    const char *language;
    GPtrArray *templates;
    bool notify_changes;
    Duration notice_delay;
    bool confirm_bookings;
    bool follow_up_missed;
    Steps follow_up;
    bool is_silent_arm; /* of a trial: it has no reminders or follow-ups, and all else */
} MessageRules;

SettingParser setting_providers; /* GPtrArray * of names */
SettingParser setting_offsets;   /* Offsets */
SettingParser setting_steps;     /* Steps */
SettingParser setting_templates; /* GPtrArray * of Templates */

/* Finds its providers among names and their StoredProviders. */
void message_rules_resolve(MessageRules *rules, GHashTable *providers);
void message_rules_clear(MessageRules *rules);

bool message_rules_name_provider(const MessageRules *rules, const char *name);
bool message_rules_use_sender(const MessageRules *rules, const char *sender);
bool message_rules_use_address(const MessageRules *rules, AddressKind address);
/* The StoredProviders that can reach the contact, in order, beginning at `from` if it is one. */
GPtrArray *message_rules_route(const MessageRules *rules, const Contact *contact, const char *from);
/* Where the first of those would send, borrowed from the contact; or NULL. */
const char *message_rules_address(const MessageRules *rules, const Contact *contact);
