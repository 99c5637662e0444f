/* A named set of message rules, for the services of any tenant. */
#pragma once

#include "processor/rules/programme/trial.h"
#include "processor/rules/tenant/message_rules.h"

/* In a mapping, it stands for the tenant's own rules. */
#define NO_PROGRAMME "default"

typedef struct {
    char *name;
    MessageRules rules; /* only the members that it sets count */
    bool is_private;
    const char *encounters; /* the encounter types that count as coming; NULL for any */
    bool texts_guardian;
    int64_t guardian_until; /* the age at which that ends */
    bool shows_supporter;
    GPtrArray *trials; /* of its patients, past and running */
    Settings *settings;
    char *problem; /* why its stored settings cannot be read; or NULL */
} Programme;

extern const Setting PROGRAMME_SETTINGS[];

MUST_USE bool programme_name_check(const char *name, GError **error);
Programme *programme_new(const char *name);
void programme_free(Programme *programme);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Programme, programme_free)

/* These three are false for NULL. */
bool programme_sets(const Programme *programme, const char *key);
bool programme_is_silent(const Programme *programme);
/* Private or silent: its patients must not be taken for the clinic's ordinary ones. */
bool programme_is_guarded(const Programme *programme);
bool programme_is_private(const Programme *programme);
/* NULL for NULL. */
const char *programme_name(const Programme *programme);

/* Its rules, with a tenant's for what it leaves out. They borrow from both, and are unresolved. */
MessageRules programme_rules_over(const Programme *programme, const MessageRules *tenants);
/* The same as an arm of a trial of `base`: only reminders and follow-ups are the arm's own. */
MessageRules programme_rules_as_arm(const Programme *arm, const Programme *base,
                                    const MessageRules *bases);

/* The one that takes in a visit with this start, or NULL. */
const Trial *programme_trial_at(const Programme *programme, Instant start);
const Trial *programme_running_trial(const Programme *programme);
