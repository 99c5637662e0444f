/* What is known of each distribution of OpenMRS: distributions.ini, and the operator's additions.
 */
#pragma once

#include "common/base/instant.h"

#define DISTRIBUTIONS_FILE_LIMIT ((size_t)64 * 1024)

/* The keys of a section. */
typedef enum {
    TOPIC_SIGN_PROPERTIES,
    TOPIC_SIGN_CONCEPTS,
    TOPIC_SIGN_ENCOUNTER_TYPES,
    TOPIC_SIGN_ATTRIBUTES,
    TOPIC_PHONES,
    TOPIC_PHONE_PROPERTIES,
    TOPIC_ALTERNATE_PHONES,
    TOPIC_EMAILS,
    TOPIC_RETURN_DATES,
    TOPIC_MADE_UP_TIMES,
    TOPIC_CONSENT,
    TOPIC_CONSENT_GIVEN,
    TOPIC_CONSENT_REFUSED,
    TOPIC_CONSENT_IGNORED,
    TOPIC_NON_VISITS,
    TOPIC_EXITS,
    TOPIC_DEATHS,
    TOPIC_EXIT_TYPES,
    TOPIC_DEATH_TYPES,
    TOPIC_GENERAL_TYPES,
    TOPIC_WARD_VISITS,
    TOPIC_ADMISSIONS,
    TOPIC_GUARDIANS,
    TOPIC_SUPPORTER_CONCEPTS,
    TOPIC_SUPPORTER_ATTRIBUTES,
    TOPIC_SMS_PROPERTIES,
    TOPIC_SMS_TASKS,
    TOPIC_COUNT,
} Topic;

/* Names a row of OpenMRS's metadata, by a name or uuid, or else by its id. */
typedef struct {
    char *word;
    int64_t id;
} Reference;

/* One item of one key. */
typedef struct {
    Topic topic;
    const char *distribution; /* NULL in [everywhere] */
    Reference row;
    Reference answer;     /* of an exit or a death; empty if any answer counts */
    Duration time_of_day; /* of a made-up time */
    int own_line;         /* in the operator's file; 0 if it is built in */
} Known;

typedef struct {
    GPtrArray *names; /* in the order in which their signs are tried */
    GPtrArray *items; /* of Known */
} Distributions;

Distributions *distributions_built_in(void);
/* Adds an operator's file. A mistake is refused with its line. */
MUST_USE bool distributions_extend(Distributions *distributions, const char *path, GError **error);
void distributions_free(Distributions *distributions);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Distributions, distributions_free)

/* The name as the file spells it, or NULL. Letter case, spaces and hyphens do not matter. */
const char *distributions_find(const Distributions *distributions, const char *name);
/* The borrowed items of a topic that hold at a site of `distribution`, which may be NULL. */
GPtrArray *distributions_known(const Distributions *distributions, const char *distribution,
                               Topic topic);
const char *topic_key(Topic topic);
bool topic_is_sign(Topic topic);
bool topic_names_concepts(Topic topic);
bool topic_names_properties(Topic topic);
