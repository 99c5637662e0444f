/* Reads OpenMRS and the state folder as the agent would, and changes neither. */
#include "plugin-agent/cli/commands.h"

#include "common/cli/listing.h"
#include "common/protocol/status_group.h"
#include "plugin-agent/control.h"
#include "plugin-agent/openmrs/return_dates.h"
#include "plugin-agent/reading.h"
#include "plugin-agent/standing.h"
#include "plugin-agent/state/outbox.h"

#include <string.h>

typedef struct {
    const AgentConfig *config;
    State *state; /* NULL if the agent has never run */
    const char *uuid;
    const char *patient;
    Instant watched_since;
    ReturnDateUse return_dates_use;
} Inquiry;

static bool collect(SeenAppointment *seen, void *all_seen, GError **error G_GNUC_UNUSED)
{
    g_ptr_array_add(all_seen, seen);
    return true;
}

static bool collect_return_date(SeenAppointment *seen, void *all_seen, GError **error)
{
    if (return_date_uuid_is(seen->uuid))
        return collect(seen, all_seen, error);
    seen_appointment_free(seen);
    return true;
}

static bool read_asked(const Inquiry *inquiry, Snapshot *snapshot, SeenVisitor *visit,
                       GPtrArray *all_seen, GError **error)
{
    if (inquiry->patient != NULL)
        return snapshot_read_patient(snapshot, inquiry->patient, inquiry->watched_since, visit,
                                     all_seen, error);
    g_autoptr(GPtrArray) uuids = g_ptr_array_new();
    g_ptr_array_add(uuids, (char *)inquiry->uuid);
    return snapshot_look_up(snapshot, uuids, visit, all_seen, error);
}

static bool read_openmrs(Inquiry *inquiry, GPtrArray *all_seen, GError **error)
{
    if (inquiry->config->openmrs == NULL)
        return inquiry->patient == NULL ||
               fail(error, ERROR_USAGE,
                    "openmrs_database_url is not set, so give an appointment's uuid");
    g_autoptr(Snapshot) snapshot =
        reading_open(inquiry->config, inquiry->state, instant_now(), error);
    if (snapshot == NULL)
        return fail_advising(error, "`clinicwire-agent check` tells more");
    inquiry->return_dates_use = snapshot->return_dates_use;
    snapshot->reads_return_dates = snapshot->return_dates_use == RETURN_DATES_READ;
    if (!read_asked(inquiry, snapshot, collect, all_seen, error))
        return false;
    if (snapshot->reads_return_dates || snapshot->leads == NULL)
        return true;
    /* A return date that stays at the site is shown too, since that may be why the patient got
     * nothing. */
    snapshot->reads_return_dates = true;
    return read_asked(inquiry, snapshot, collect_return_date, all_seen, error);
}

static void describe_visit(const AgentConfig *config, const Facts *facts)
{
    if (facts->start.at == NEVER ||
        facts->start.at >= agent_config_midnight(config, instant_now(), -1))
        return;
    if (!facts->watched)
        listing_say("  Visit: not looked for. `clinicwire-agent check` says why.");
    else if (facts->came_on == NEVER)
        listing_say("  Visit: none is recorded that counts for it.");
    else
        listing_say("  Visit: %s", day_format(facts->came_on).text);
    if (facts->exited_on != NEVER)
        listing_say("  Transfer or exit: %s", day_format(facts->exited_on).text);
}

static void describe(const AgentConfig *config, const SeenAppointment *seen)
{
    const Facts *facts = &seen->facts;
    Instant start = seen->excluded_by != NULL ? seen->excluded_start : facts->start.at;
    Zone *zone = agent_config_local_zone(config);
    if (return_date_uuid_is(seen->uuid))
        listing_say("  It is a return date, from the form of encounter %s.",
                    return_date_encounter_of(seen->uuid));
    if (start != NEVER && (facts->all_day || return_date_uuid_is(seen->uuid)))
        listing_say("  Day: %s, with no time", day_format(zone_to_wall(zone, start)).text);
    else if (start != NEVER)
        listing_say("  Start: %s (%s)", zone_format(zone, start).text, zone_name(zone));
    if (seen->excluded_by != NULL)
        listing_say("  Excluded by %s in the agent's settings.", seen->excluded_by);
    if (seen->voided)
        return;
    const Field details[] = {{"Patient", as_text(facts->patient_identifier)},
                             {"Service", as_text(facts->service)},
                             {"Status", as_text(facts->status)},
                             {"Phone", as_text(facts->phone)},
                             {"Other phone", as_text(facts->alternate_phone)},
                             {"Guardian's phone", as_text(facts->guardian_phone)},
                             {"Stands in for", as_text(facts->replaces_uuid)}};
    for (size_t i = 0; i < G_N_ELEMENTS(details); i++)
        if (details[i].value.kind != VALUE_NULL)
            listing_say("  %s: %s", details[i].name, details[i].value.text);
    if (facts_kind_is(facts, RETURN_DATE) && status_group_of(facts->status) != STATUS_UPCOMING)
        listing_say("  The patient came early, and that visit's form replaced this date.");
    describe_visit(config, facts);
    g_autoptr(GPtrArray) obstacles = standing_obstacles(facts);
    for (guint i = 0; i < obstacles->len; i++)
        listing_say("  %s", (const char *)obstacles->pdata[i]);
}

static bool explain(const Inquiry *inquiry, const char *uuid, const SeenAppointment *seen,
                    GError **error)
{
    Tracked tracked = {0};
    bool in_outbox = false;
    if (inquiry->state != NULL) {
        state_begin(inquiry->state);
        tracked = tracked_find(inquiry->state, uuid);
        in_outbox = outbox_has(inquiry->state, uuid);
        if (!state_commit(inquiry->state, error))
            return false;
    }
    Standing standing = standing_of(seen, tracked, in_outbox, inquiry->watched_since);
    if (standing == STANDING_UNKNOWN)
        return fail(error, ERROR_MISSING,
                    "the agent reads no appointment with that uuid, and no pushed event for it "
                    "waits; check the uuid, or try --patient IDENTIFIER");
    if (return_date_uuid_is(uuid))
        standing = standing_of_return_date(standing, inquiry->return_dates_use);
    listing_say("Appointment %s", uuid);
    if (seen != NULL)
        describe(inquiry->config, seen);
    listing_say("  %s", standing_in_words(standing));
    return true;
}

static void warn_of_agent(const AgentConfig *config)
{
    g_autoptr(GError) failure = NULL;
    g_autofree char *text = control_request(config, "/status.json", NULL, &failure);
    if (text == NULL) {
        listing_say("WARNING: %s.", failure->message);
        return;
    }
    g_autoptr(Json) status = json_parse(text, strlen(text), NULL);
    bool changed = false;
    if (status != NULL && json_read_bool(status, "configChanged", &changed, NULL) && changed)
        listing_say("WARNING: this goes by settings that the running agent does not have yet. "
                    "Restart it.");
}

static bool why(const Args *args, GError **error)
{
    Inquiry inquiry = {.uuid = args_at(args, 0), .patient = args_flag(args, "patient")};
    if ((inquiry.uuid != NULL) == (inquiry.patient != NULL))
        return fail(error, ERROR_USAGE, "give either an appointment's uuid or --patient");
    g_autoptr(AgentConfig) config = agent_config_load(args, error);
    if (config == NULL || !become_state_owner(config, error))
        return false;
    g_autoptr(GError) failure = NULL;
    g_autoptr(State) state = state_open(config, STATE_READ_ONLY, &failure);
    if (state == NULL && !error_is(failure, ERROR_MISSING))
        return fail_with(error, &failure);
    inquiry.config = config;
    inquiry.state = state;
    if (config->openmrs != NULL)
        inquiry.watched_since = agent_config_watched_since(config, instant_now());

    g_autoptr(GPtrArray) all_seen =
        g_ptr_array_new_with_free_func((GDestroyNotify)seen_appointment_free);
    if (!read_openmrs(&inquiry, all_seen, error))
        return false;
    warn_of_agent(config);
    if (all_seen->len == 0 && inquiry.uuid != NULL)
        return explain(&inquiry, inquiry.uuid, NULL, error);
    if (all_seen->len == 0)
        listing_say("OpenMRS has no appointment for that patient, coming or within watch_days. "
                    "`clinicwire-agent check` says whether return dates are looked for.");
    for (guint i = 0; i < all_seen->len; i++) {
        const SeenAppointment *seen = all_seen->pdata[i];
        if (!explain(&inquiry, seen->uuid, seen, error))
            return false;
    }
    return true;
}

const Command COMMAND_WHY = {
    .name = "why",
    .arguments = "[APPOINTMENT_UUID]",
    .most_arguments = 1,
    .summary = "Tell what the agent makes of an appointment, and whether the centre has it.",
    .example = "why --patient 100008E",
    .flags = FLAGS(
        {"patient", "IDENTIFIER", "This patient's appointments, coming and within watch_days"}),
    .run = why,
};
