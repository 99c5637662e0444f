/*
 * The part of `setup` that learns the zone in which OpenMRS stores times. A wrong one sends every
 * patient at the wrong hour, so only a proven zone is proposed.
 */
#include "plugin-agent/cli/commands.h"

#include "common/base/text.h"
#include "common/protocol/status_group.h"
#include "plugin-agent/openmrs/audit.h"
#include "plugin-agent/openmrs/date_zone.h"

#include <stdio.h>
#include <unistd.h>

#define OLDEST_EXAMPLE (365 * DAY)
#define HALF_A_YEAR (182 * DAY)

static Zone *machine_zone(void)
{
    g_autoptr(GTimeZone) local = g_time_zone_new_local();
    return zone_find(g_time_zone_get_identifier(local), NULL);
}

static Zone *proven_zone(const AgentConfig *config, const Endpoint *login)
{
    g_autoptr(Sql) sql = agent_config_connect(config, login, NULL);
    g_autoptr(GArray) samples = sql != NULL ? audit_read_samples(sql, NULL) : NULL;
    if (samples == NULL || samples->len == 0)
        return NULL;
    g_autofree char *fixed =
        g_strdup_printf("Etc/GMT%+d", (int)(-audit_usual_offset(samples) / HOUR));
    Zone *candidates[] = {config->clinic_zone, zone_find("UTC", NULL), machine_zone(),
                          zone_find(fixed, NULL)};
    for (size_t i = 0; i < G_N_ELEMENTS(candidates); i++)
        if (candidates[i] != NULL && audit_supports(samples, candidates[i]))
            return candidates[i];
    return NULL;
}

static bool agree_at(Zone *a, Zone *b, Instant at)
{
    return zone_to_wall(a, at) == zone_to_wall(b, at);
}

static gboolean agree_all_year(const void *a, const void *b)
{
    Instant now = instant_now();
    return agree_at((Zone *)a, (Zone *)b, now) && agree_at((Zone *)a, (Zone *)b, now + HALF_A_YEAR);
}

static GPtrArray *likely_zones(const AgentConfig *config)
{
    Zone *all[] = {config->clinic_zone, zone_find("UTC", NULL), machine_zone()};
    GPtrArray *zones = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(all); i++)
        if (all[i] != NULL &&
            !g_ptr_array_find_with_equal_func(zones, all[i], agree_all_year, NULL))
            g_ptr_array_add(zones, all[i]);
    return zones;
}

static Duration distance_from_now(const SeenAppointment *seen)
{
    Duration ahead = seen->facts.start.at - instant_now();
    return ABS(ahead);
}

static bool keep_nearest(SeenAppointment *seen, void *context, GError **error G_GNUC_UNUSED)
{
    SeenAppointment **nearest = context;
    bool on_screen = !seen->voided && seen->facts.start.at != NEVER &&
                     status_group_of(seen->facts.status) != STATUS_CANCELLED;
    if (on_screen && (*nearest == NULL || distance_from_now(seen) < distance_from_now(*nearest))) {
        seen_appointment_free(*nearest);
        *nearest = seen;
    } else {
        seen_appointment_free(seen);
    }
    return true;
}

/* It is read as UTC, so that each time is the wall time as stored. `trial` must outlive it. */
static Snapshot *open_as_stored(AgentConfig *trial, const AgentConfig *config,
                                const Endpoint *login, GError **error)
{
    *trial = *config;
    trial->openmrs = (Endpoint *)login;
    trial->openmrs_zone = zone_find("UTC", NULL);
    return snapshot_open(trial, error);
}

static bool find_nearest(Snapshot *snapshot, SeenAppointment **nearest, GError **error)
{
    return snapshot_read_since(snapshot, instant_now() - OLDEST_EXAMPLE, keep_nearest, nearest,
                               error);
}

static SeenAppointment *read_example(const AgentConfig *config, const Endpoint *login,
                                     GError **error)
{
    AgentConfig trial;
    g_autoptr(Snapshot) snapshot = open_as_stored(&trial, config, login, error);
    g_autoptr(SeenAppointment) example = NULL;
    if (snapshot == NULL || !find_nearest(snapshot, &example, error))
        return NULL;
    if (example == NULL)
        error_set(error, ERROR_MISSING, "%s",
                  layout_has_any_module(snapshot->layout)
                      ? "OpenMRS has no recent or upcoming one; book one there"
                      : "OpenMRS has no appointments module, and no return date shows the zone");
    return g_steal_pointer(&example);
}

/* For a site that books nothing. Says what it found, if it gives a zone. */
static Zone *zone_by_return_dates(const AgentConfig *config, const Endpoint *login)
{
    AgentConfig trial;
    g_autoptr(Snapshot) snapshot =
        config->clinic_zone != NULL ? open_as_stored(&trial, config, login, NULL) : NULL;
    g_autoptr(SeenAppointment) booking = NULL;
    g_auto(DateSamples) samples = {0};
    if (snapshot == NULL || !date_samples_read(&samples, snapshot->sql, snapshot->layout, NULL) ||
        samples.count == 0 || !find_nearest(snapshot, &booking, NULL) || booking != NULL)
        return NULL;
    if (samples.timed->len == 0) {
        printf("OpenMRS has no bookings, and its return dates have no time of day, so the clinic's "
               "zone, %s, will do.\n",
               zone_name(config->clinic_zone));
        return config->clinic_zone;
    }
    g_autoptr(GPtrArray) zones = likely_zones(config);
    for (guint i = 0; i < zones->len; i++)
        if (date_samples_support(&samples, zones->pdata[i], config->clinic_zone)) {
            printf("OpenMRS's return dates show that it stores times in %s.\n",
                   zone_name(zones->pdata[i]));
            return zones->pdata[i];
        }
    return NULL;
}

static void print_label(const char *label, const char *text)
{
    if (text == NULL)
        return;
    g_autofree char *printable = text_printable(text);
    printf("  %s: %s\n", label, printable);
}

/* Output that nobody is answering may be going to a log, so it names no patient. */
static void print_example(const Facts *facts, bool attended)
{
    puts("\nFind this appointment in OpenMRS:");
    if (attended) {
        print_label("Patient", facts->patient_name);
        print_label("Identifier", facts->patient_identifier);
    }
    print_label("Service", facts->service);
    print_label("Location", facts->location);
}

/* Gives the zones in the order shown, or none if there is nothing to show. */
static GPtrArray *show_choices(const AgentConfig *config, const Endpoint *login, bool attended)
{
    if (config->clinic_zone == NULL)
        return g_ptr_array_new();
    g_autoptr(GError) error = NULL;
    g_autoptr(SeenAppointment) example = read_example(config, login, &error);
    if (example == NULL) {
        printf("No appointment can be shown to settle the time zone: %s.\n", error->message);
        return g_ptr_array_new();
    }
    print_example(&example->facts, attended);
    puts("Its patient would be told:");
    GPtrArray *zones = likely_zones(config);
    Instant wall = example->facts.start.at;
    for (guint i = 0; i < zones->len; i++) {
        Instant start = zone_from_wall(zones->pdata[i], wall);
        printf("  %u. %s, if OpenMRS stores times in %s\n", i + 1,
               zone_format(config->clinic_zone, start).text, zone_name(zones->pdata[i]));
        if (i > 0 && agree_at(zones->pdata[0], zones->pdata[i], start))
            puts("     This differs from 1 only in another season: choose the server's own zone.");
    }
    return zones;
}

static Zone *chosen_zone(const GPtrArray *zones, const char *answer)
{
    guint64 number = 0;
    if (zones->len > 0 && g_ascii_string_to_unsigned(answer, 10, 1, zones->len, &number, NULL))
        return zones->pdata[number - 1];
    /* A time typed in place of its number must not pass for an offset. */
    return g_ascii_isalpha(*answer) ? zone_find(answer, NULL) : NULL;
}

/* Enter chooses nothing, and looks again. NULL if nobody is there to answer. */
static Zone *ask_for_zone(const AgentConfig *config, const Endpoint *login, bool attended)
{
    Zone *zone = NULL;
    while (zone == NULL) {
        g_autoptr(GPtrArray) zones = show_choices(config, login, attended);
        const char *question =
            zones->len > 0
                ? "Which does OpenMRS's screen show? Give its number, or another zone's name"
                : "Give the zone of OpenMRS's server, such as Africa/Nairobi, or press Enter to";
        g_autofree char *answer = attended ? terminal_ask(question, "look again") : NULL;
        if (answer == NULL)
            return NULL;
        zone = chosen_zone(zones, answer);
    }
    return zone;
}

bool setup_zone(const Args *args, AgentConfig *config, const Endpoint *login, GError **error)
{
    if (config->openmrs_zone != NULL)
        return true;
    bool attended = isatty(STDIN_FILENO) && !args_switch(args, "yes");
    Zone *zone = proven_zone(config, login);
    if (zone != NULL)
        printf("OpenMRS's audit table shows that it stores times in %s.\n", zone_name(zone));
    else
        zone = zone_by_return_dates(config, login);
    g_autofree char *answer = NULL;
    if (zone == NULL)
        zone = ask_for_zone(config, login, attended);
    else if (attended)
        answer = terminal_ask("In which time zone does OpenMRS's server run?", zone_name(zone));
    if (zone == NULL)
        return fail(error, ERROR_USAGE,
                    "nothing shows in which zone OpenMRS stores times; give --openmrs-timezone, "
                    "with the zone that makes an appointment's time match OpenMRS's screen");
    return settings_set(config->settings, "openmrs_timezone",
                        answer != NULL ? answer : zone_name(zone), error);
}
