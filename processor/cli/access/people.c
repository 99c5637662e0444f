/* Who may use the dashboard: people invite, import, set, list and remove. */
#include "processor/cli/commands.h"

#include "common/base/file.h"
#include "common/config/ini.h"
#include "processor/actions/access/people.h"
#include "processor/cli/centre.h"
#include "processor/rules/onboarding/people_sheet.h"
#include "processor/views/access/people_list.h"

#include <stdio.h>

/* clang-format off */
#define ACCESS_FLAGS                                                                               \
    {"role", "ROLE", "desk (the default), lead or operator"},                                      \
    {"tenants", "A,B", "The clinics that they work for"},                                          \
    {"groups", "A,B", "Or groups, which cover whichever clinics are in them"},                     \
    {"programmes", "A,B", "The private programmes whose patients they may see"}
#define EXPIRES_FLAG {"expires", "TIME", "How long a link lasts: 3d unless given, and at most 30d"}
/* clang-format on */

static TypedAccess typed_access(const Args *args)
{
    return (TypedAccess){args_at(args, 0), args_flag(args, "role"), args_flag(args, "tenants"),
                         args_flag(args, "groups"), args_flag(args, "programmes")};
}

static bool read_lifetime(const Args *args, Duration *lifetime, GError **error)
{
    const char *given = args_flag(args, "expires");
    *lifetime = USUAL_INVITATION_LIFETIME;
    return given == NULL ||
           (duration_parse(given, lifetime, NULL) && *lifetime > 0 &&
            *lifetime <= LONGEST_INVITATION_LIFETIME) ||
           fail(error, ERROR_USAGE, "--expires takes a length of time up to 30d, such as 12h");
}

static bool invite_and_print(const Centre *centre, Inviting inviting, GError **error)
{
    g_autoptr(GPtrArray) codes = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(Listing) listing =
        centre_table_or_csv(centre->args, "name,role,state,link,expiresAt", "Nobody.", error);
    if (listing == NULL || !read_lifetime(centre->args, &inviting.lifetime, error) ||
        !STORE_TRANSACT(centre->store, error, invite_people, &inviting, codes))
        return false;
    people_list_invitations(centre->config, inviting.people, codes, inviting.lifetime,
                            listing_sink(listing));
    listing_finish(listing);
    (void)fputs(inviting.is_dry_run
                    ? "Nobody was invited.\n"
                    : "Each link signs in one device, once, and is shown only now.\n",
                stderr);
    return true;
}

static bool invite(const Args *args, GError **error)
{
    g_autoptr(Access) access = access_parse(typed_access(args), error);
    if (access == NULL) {
        error_reclass(error, ERROR_USAGE);
        return false;
    }
    g_autoptr(GPtrArray) people = g_ptr_array_new();
    g_ptr_array_add(people, access);
    g_autoptr(Centre) centre = centre_open(args, error);
    return centre != NULL && invite_and_print(centre, (Inviting){.people = people}, error);
}

static bool import_file(const Args *args, GError **error)
{
    const char *path = args_at(args, 0);
    g_autoptr(Centre) centre = centre_open(args, error);
    g_autofree char *text = centre != NULL ? file_read_text(path, INI_FILE_LIMIT, error) : NULL;
    if (text == NULL)
        return false;
    g_autoptr(GPtrArray) people = people_sheet_read(text, centre->tenant_id, error);
    if (people == NULL)
        return fail_within(error, "%s ", path);
    const Inviting inviting = {
        .people = people, .skips_signed_in = true, .is_dry_run = args_switch(args, "dry-run")};
    g_autofree char *question = g_strdup_printf("Invite these %u?", people->len);
    return (inviting.is_dry_run || args_confirm(args, question, error)) &&
           invite_and_print(centre, inviting, error);
}

static bool set(const Args *args, GError **error)
{
    g_autoptr(Centre) centre = centre_open(args, error);
    if (centre == NULL || !STORE_TRANSACT(centre->store, error, change_person, typed_access(args)))
        return false;
    puts("Saved. It holds from their next request.");
    return true;
}

static bool give_people(const Centre *centre, RowSink sink, GError **error)
{
    return people_list(centre->store, NULL, sink, error);
}

static bool list(const Args *args, GError **error)
{
    return centre_list(args, give_people, "name,role,tenants,groups,programmes,state,usedAt",
                       "Nobody. Add someone with `clinicwire people invite`.", error);
}

static bool remove_one(const Args *args, GError **error)
{
    g_autoptr(Centre) centre = centre_open(args, error);
    if (centre == NULL ||
        !STORE_TRANSACT(centre->store, error, remove_person, NULL, args_at(args, 0)))
        return false;
    centre_copy_journal(centre);
    puts("Removed, and signed out of every device.");
    return true;
}

const Command COMMAND_PEOPLE_INVITE = {
    .name = "people invite",
    ONE_ARGUMENT("NAME"),
    .summary = "Make a link that signs one person in to the dashboard, on one device.\n"
               "Repeat it for another device, or if the link has expired.",
    .example = "people invite \"Front desk, mornings\" --tenants hospital-nairobi",
    .flags = FLAGS(ACCESS_FLAGS, EXPIRES_FLAG, JSON_FLAG, CSV_FLAG),
    .run = invite,
};

const Command COMMAND_PEOPLE_IMPORT = {
    .name = "people import",
    ONE_ARGUMENT("FILE"),
    .summary = "Invite each person of a CSV file who is not signed in yet.\n"
               "Its columns are name, and any of role, tenants, groups and programmes.",
    .example = "people import staff.csv --yes --csv > links.csv",
    .flags = FLAGS({"tenant", "ID", "The clinic of the rows that name none"}, EXPIRES_FLAG,
                   DRY_RUN_FLAG, YES_FLAG, JSON_FLAG, CSV_FLAG),
    .run = import_file,
};

const Command COMMAND_PEOPLE_SET = {
    .name = "people set",
    ONE_ARGUMENT("NAME"),
    .summary = "Change a person's access. A list that is given replaces the one that they have.",
    .example = "people set \"Front desk, mornings\" --programmes art",
    .flags = FLAGS(ACCESS_FLAGS),
    .run = set,
};

const Command COMMAND_PEOPLE_LIST = {
    .name = "people list",
    .summary = "List the people with access, and when each was last active.",
    .example = "people list",
    .flags = FLAGS(JSON_FLAG),
    .run = list,
};

const Command COMMAND_PEOPLE_REMOVE = {
    .name = "people remove",
    ONE_ARGUMENT("NAME"),
    .summary = "End a person's access at once, on every device.",
    .example = "people remove \"Front desk, mornings\"",
    .run = remove_one,
};
