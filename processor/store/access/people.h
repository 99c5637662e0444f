/* People with access to the dashboard. Only a hash of each invitation and sign-in is stored. */
#pragma once

#include "processor/rules/access/access.h"
#include "processor/store/store.h"

/* Before their name, in the audit list. */
#define PERSON_AS_ACTOR "person "

typedef struct {
    Id id;
    Access *access;
    char *invited_by;
    Instant invitation_expires_at; /* NEVER once it has been used */
    int64_t devices;               /* on which they are signed in */
    Instant used_at;
} Person;

void person_free(Person *person);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Person, person_free)

/* As Persons, in order of name. */
GPtrArray *people_read(Store *store, GError **error);
/* In each of these, *person stays NULL if there is none. */
MUST_USE bool people_lock(Store *store, const char *name, Person **person, GError **error);
MUST_USE bool people_lock_invited(Store *store, const char *invitation, Person **person,
                                  GError **error);
/* With `is_active`, their idle time begins again. */
MUST_USE bool people_find_signed_in(Store *store, const char *secret, bool is_active,
                                    Person **person, GError **error);

/* Adds them if they are new. Returns the invitation, which replaces any that they had. */
char *people_invite(Store *store, const Access *access, Instant expires_at, GError **error);
MUST_USE bool people_save_access(Store *store, const Access *access, GError **error);
/* Uses up the invitation, and returns the device's secret. */
char *people_sign_in(Store *store, const Person *person, GError **error);
MUST_USE bool people_sign_out(Store *store, const char *secret, GError **error);
MUST_USE bool people_remove(Store *store, const char *id, GError **error);
/* The same as version 1 of the journal has it. */
MUST_USE bool people_replay_removal(Store *store, const char *id, GError **error);

/* So that a later tenant or programme of that name is not open to them. */
MUST_USE bool people_take_tenant(Store *store, const char *tenant_id, GError **error);
MUST_USE bool people_take_programme(Store *store, const char *programme, GError **error);
