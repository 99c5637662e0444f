#include "processor/views/access/people_list.h"

static void give_person(const Person *person, RowSink sink)
{
    const Access *access = person->access;
    bool is_invited = person->invitation_expires_at > instant_now();
    const char *otherwise = is_invited ? "invited" : "signed_out";
    SINK_ROW(sink, {"name", as_text(access->name)}, {"role", as_text(role_name(access->role))},
             {"tenants", as_text(access->tenants)}, {"groups", as_text(access->groups)},
             {"programmes", as_text(access->programmes)},
             {"state", as_text(person->devices > 0 ? "signed_in" : otherwise)},
             {"devices", as_int(person->devices)}, {"usedAt", as_time(person->used_at)},
             {"invitedBy", as_text(person->invited_by)},
             {"expiresAt", as_time(is_invited ? person->invitation_expires_at : NEVER)});
}

bool people_list(Store *store, const Access *manager, RowSink sink, GError **error)
{
    g_autoptr(GPtrArray) people = people_read(store, error);
    for (guint i = 0; people != NULL && i < people->len; i++) {
        const Person *person = people->pdata[i];
        if (manager == NULL || access_manages(manager, person->access, store->tenants))
            give_person(person, sink);
    }
    return people != NULL;
}

/* The code is in the fragment, which reaches no server's log. */
static char *link_for(const CentreConfig *config, const char *code)
{
    g_autofree char *own = g_strconcat(config->tls_cert_file != NULL ? "https://" : "http://",
                                       config->http_listen, NULL);
    g_autofree char *fragment = g_strconcat("#invitation=", code, NULL);
    return g_build_path("/", config->public_url != NULL ? config->public_url : own, fragment, NULL);
}

void people_list_invitations(const CentreConfig *config, const GPtrArray *people,
                             const GPtrArray *codes, Duration lifetime, RowSink sink)
{
    for (guint i = 0; i < people->len; i++) {
        const Access *access = people->pdata[i];
        const char *code = codes->pdata[i];
        g_autofree char *link = code != NULL && *code != '\0' ? link_for(config, code) : NULL;
        const char *state = link != NULL ? "invited" : "to_invite";
        SINK_ROW(sink, {"name", as_text(access->name)}, {"role", as_text(role_name(access->role))},
                 {"tenants", as_text(access->tenants)}, {"groups", as_text(access->groups)},
                 {"state", as_text(code != NULL ? state : "signed_in")}, {"link", as_text(link)},
                 {"expiresAt", as_time(link != NULL ? instant_now() + lifetime : NEVER)});
    }
}
