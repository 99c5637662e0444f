#include "processor/transactions/access/accept_invitation.h"

#include "processor/store/access/audit.h"
#include "processor/store/access/people.h"

bool accept_invitation(Store *store, const char *code, char **secret, GError **error)
{
    g_autoptr(Person) person = NULL;
    if (!people_lock_invited(store, code, &person, error))
        return false;
    if (person == NULL)
        return fail(error, ERROR_DENIED,
                    "this link has been used, or has expired; ask for a new one");
    g_autofree char *actor = g_strconcat(PERSON_AS_ACTOR, person->access->name, NULL);
    g_free(*secret);
    *secret = people_sign_in(store, person, error);
    store->actor = actor;
    bool noted = *secret != NULL && audit_add(store, "sign in", NULL, NULL, error);
    store->actor = NULL;
    return noted;
}
