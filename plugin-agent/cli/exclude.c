/* `exclude`: shows what can be kept at the site, and changes the exclusions in the config. */
#include "plugin-agent/cli/commands.h"

#include "common/base/text.h"
#include "common/cli/listing.h"

#include <string.h>

typedef struct {
    const AgentConfig *config;
    const GPtrArray *exclusions;
    const GPtrArray *rows; /* of Excludable */
} Site;

static void list_rows(const Site *site, bool json)
{
    g_autoptr(Listing) listing =
        listing_new(json, "kind,name,uuid,excluded", "OpenMRS has no service, form or location.");
    for (guint i = 0; i < site->rows->len; i++) {
        const Excludable *row = site->rows->pdata[i];
        bool excluded = exclusions_cover(site->exclusions, row->setting, row->name, row->uuid);
        listing_add(listing, FIELDS({"kind", as_text(row->kind)}, {"name", as_text(row->name)},
                                    {"uuid", as_text(row->uuid)}, {"excluded", as_bool(excluded)}));
    }
    listing_finish(listing);
    for (guint i = 0; i < site->exclusions->len && !json; i++) {
        const Exclusion *exclusion = site->exclusions->pdata[i];
        if (!exclusion->unmatched)
            continue;
        g_autofree char *quoted = g_shell_quote(exclusion->item);
        listing_say("%s", "");
        listing_say("%s in %s matches none of these. Run one of:", quoted, exclusion->setting);
        listing_say("  clinicwire-agent exclude --mend %s --to NAME_OR_UUID", quoted);
        listing_say("  clinicwire-agent exclude --drop %s", quoted);
    }
}

/* A name that a list cannot hold, such as one with a comma, is left to its uuid. */
static bool fits_in_list(const char *name)
{
    g_autofree char *printable = name != NULL ? text_printable(name) : NULL;
    return name != NULL && strpbrk(name, ",=\"") == NULL && text_equal(name, printable);
}

/* The item for the rows that `wanted` names, pinned to them. */
static char *item_for(const Site *site, const char *key, const char *wanted, GError **error)
{
    g_autoptr(GPtrArray) uuids = g_ptr_array_new();
    const char *name = NULL;
    for (guint i = 0; i < site->rows->len; i++) {
        const Excludable *row = site->rows->pdata[i];
        if (text_equal(row->setting, key) && row->uuid != NULL &&
            (text_alike(row->name, wanted) || text_alike(row->uuid, wanted))) {
            g_ptr_array_add(uuids, row->uuid);
            name = row->name;
        }
    }
    if (uuids->len > 0)
        return fits_in_list(name) ? pins_add(name, uuids) : text_join(uuids, ", ");
    error_set(error, ERROR_MISSING,
              "OpenMRS has no %s \"%s\"; `clinicwire-agent exclude` lists the names and uuids",
              text_equal(key, EXCLUDE_SERVICES) ? "service, encounter type or form" : "location",
              wanted);
    return NULL;
}

/* Takes one exclusion out of a setting and puts one item in. Either may be NULL. */
static bool rewrite(const Site *site, const char *key, const Exclusion *removed, const char *added,
                    GError **error)
{
    g_autoptr(GPtrArray) items = g_ptr_array_new();
    for (guint i = 0; i < site->exclusions->len; i++) {
        const Exclusion *exclusion = site->exclusions->pdata[i];
        if (text_equal(exclusion->setting, key) &&
            (removed == NULL || !text_alike(exclusion->item, removed->item)))
            g_ptr_array_add(items, exclusion->written);
    }
    if (added != NULL && !g_ptr_array_find_with_equal_func(items, added, g_str_equal, NULL))
        g_ptr_array_add(items, (char *)added);
    g_autofree char *list = text_join(items, ", ");
    const AgentConfig *config = site->config;
    if (!config_file_replace(config->path, key, settings_given(config->settings, key), list, error))
        return fail_advising(error, "set %s to \"%s\" where it is given", key, list);
    listing_say("%s is now %s.", key, *list != '\0' ? list : "empty");
    listing_say("Restart the agent: sudo systemctl restart clinicwire-agent");
    return true;
}

/* Of two with the name, one in each setting, it is the one that matches nothing. */
static const Exclusion *find_exclusion(const Site *site, const char *item, GError **error)
{
    const Exclusion *found = NULL;
    for (guint i = 0; i < site->exclusions->len; i++) {
        const Exclusion *exclusion = site->exclusions->pdata[i];
        if (text_alike(exclusion->item, item) && (found == NULL || exclusion->unmatched))
            found = exclusion;
    }
    if (found == NULL)
        error_set(error, ERROR_MISSING,
                  "neither " EXCLUDE_SERVICES " nor " EXCLUDE_LOCATIONS " has \"%s\"; give it as "
                  "`clinicwire-agent check` shows it",
                  item);
    return found;
}

static bool add(const Site *site, const char *key, const char *wanted, GError **error)
{
    g_autofree char *item = item_for(site, key, wanted, error);
    return item != NULL && rewrite(site, key, NULL, item, error);
}

/* The exclusions are matched afresh, so that they include the new one. */
static bool add_service(const Site *site, const Args *args, GError **error)
{
    if (!add(site, EXCLUDE_SERVICES, args_flag(args, "service"), error))
        return false;
    g_autoptr(AgentConfig) config = agent_config_load(args, error);
    g_autoptr(Snapshot) snapshot = config != NULL ? open_with_exclusions(config, error) : NULL;
    if (snapshot != NULL && exclusions_name_only_booked_services(snapshot->exclusions) &&
        pin_return_dates(config))
        listing_say("WARNING: " EXCLUSION_NAMES_NO_FORM ".");
    return snapshot != NULL;
}

static bool mend(const Site *site, const char *old_item, const char *wanted, GError **error)
{
    const Exclusion *exclusion = find_exclusion(site, old_item, error);
    if (exclusion == NULL)
        return false;
    if (!exclusion->unmatched)
        return fail(error, ERROR_INVALID,
                    "\"%s\" still keeps appointments at the site; use --service or --location to "
                    "add another, and --drop to end it",
                    exclusion->item);
    g_autofree char *item = item_for(site, exclusion->setting, wanted, error);
    return item != NULL && rewrite(site, exclusion->setting, exclusion, item, error);
}

static bool drop(const Site *site, const Args *args, GError **error)
{
    const Exclusion *exclusion = find_exclusion(site, args_flag(args, "drop"), error);
    if (exclusion == NULL)
        return false;
    g_autofree char *item = text_printable(exclusion->item);
    g_autofree char *question = g_strdup_printf(
        "Appointments of %s, under any name, will go to the centre, and their patients may be "
        "texted. Drop it?",
        item);
    return args_confirm(args, question, error) &&
           rewrite(site, exclusion->setting, exclusion, NULL, error);
}

static bool check_flags(const Args *args, GError **error)
{
    static const char *const CHANGES[] = {"service", "location", "mend", "drop"};
    int changes = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(CHANGES); i++)
        changes += args_flag(args, CHANGES[i]) != NULL;
    if (changes > 1)
        return fail(error, ERROR_USAGE, "give one of --service, --location, --mend and --drop");
    return (args_flag(args, "mend") != NULL) == (args_flag(args, "to") != NULL) ||
           fail(error, ERROR_USAGE, "give --mend and --to together");
}

static bool exclude(const Args *args, GError **error)
{
    g_autoptr(AgentConfig) config =
        check_flags(args, error) ? agent_config_load(args, error) : NULL;
    if (config == NULL)
        return false;
    if (config->openmrs == NULL)
        return fail(
            error, ERROR_USAGE,
            "openmrs_database_url is not set, and exclusions do not apply to pushed events");
    g_autoptr(Snapshot) snapshot = open_with_exclusions(config, error);
    g_autoptr(GPtrArray) rows =
        snapshot != NULL ? excludables_read(snapshot->sql, snapshot->layout, NULL, error) : NULL;
    if (rows == NULL)
        return fail_advising(error, "`clinicwire-agent check` tells more");
    const Site site = {.config = config, .exclusions = snapshot->exclusions, .rows = rows};
    if (args_flag(args, "service") != NULL)
        return add_service(&site, args, error);
    if (args_flag(args, "location") != NULL)
        return add(&site, EXCLUDE_LOCATIONS, args_flag(args, "location"), error);
    if (args_flag(args, "mend") != NULL)
        return mend(&site, args_flag(args, "mend"), args_flag(args, "to"), error);
    if (args_flag(args, "drop") != NULL)
        return drop(&site, args, error);
    list_rows(&site, args_switch(args, "json"));
    return true;
}

const Command COMMAND_EXCLUDE = {
    .name = "exclude",
    .summary = "List the services, forms and locations, or change which never leave the site.\n"
               "A change is written to the config. Restart the agent after it.",
    .example = "exclude --mend 'ART Clinic' --to 'Comprehensive Care'",
    .flags = FLAGS({"service", "NAME", "Exclude this service, encounter type or form, or its uuid"},
                   {"location", "NAME", "Exclude this location, or its uuid"},
                   {"mend", "EXCLUSION", "An exclusion that matches nothing, to replace"},
                   {"to", "NAME", "The name or uuid that replaces it"},
                   {"drop", "EXCLUSION", "End this exclusion"},
                   {"yes", NULL, "Drop it without asking"}, JSON_FLAG),
    .run = exclude,
};
