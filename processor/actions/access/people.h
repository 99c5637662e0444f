/* Giving people access, and taking it away. A NULL `manager` is whoever runs a command. */
#pragma once

#include "processor/store/access/people.h"

#define USUAL_INVITATION_LIFETIME (3 * DAY)
#define LONGEST_INVITATION_LIFETIME (30 * DAY)

typedef struct {
    const Access *manager;
    const GPtrArray *people; /* an Access for each */
    Duration lifetime;
    bool skips_signed_in; /* so that a file can be run again */
    bool is_dry_run;
} Inviting;

/*
 * All of them, or none. One who is known, with the same access, gets a new link. `codes` gets the
 * secret part of each one's link: NULL if they are skipped, and "" in a dry run.
 */
MUST_USE bool invite_people(Store *store, const Inviting *inviting, GPtrArray *codes,
                            GError **error);
/* Replaces those parts of their access that `typed` gives. */
MUST_USE bool change_person(Store *store, TypedAccess typed, GError **error);
MUST_USE bool remove_person(Store *store, const Access *manager, const char *name, GError **error);
/* ERROR_DENIED unless the invitation is good. *secret is for the device to keep. */
MUST_USE bool accept_invitation(Store *store, const char *code, char **secret, GError **error);
