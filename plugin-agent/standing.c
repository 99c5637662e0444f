#include "plugin-agent/standing.h"

#include "common/protocol/status_group.h"

Standing standing_of(const SeenAppointment *seen, Tracked tracked, bool in_outbox,
                     Instant watched_since)
{
    bool is_tracked = tracked.id != 0;
    if (seen == NULL && is_tracked)
        return STANDING_GONE;
    if (seen == NULL)
        return in_outbox ? STANDING_WAITING : STANDING_UNKNOWN;
    if (is_tracked ? seen->voided || facts_fingerprint(&seen->facts) != tracked.fingerprint
                   : seen_appointment_matters_since(seen, watched_since))
        return STANDING_UNREAD;
    if (in_outbox)
        return STANDING_WAITING;
    if (seen->voided)
        return seen->excluded_by != NULL ? STANDING_EXCLUDED : STANDING_VOIDED;
    return is_tracked ? STANDING_CONFIRMED : STANDING_OVER;
}

Standing standing_of_return_date(Standing standing, ReturnDateUse use)
{
    if (standing == STANDING_VOIDED)
        return STANDING_DATE_ENDED;
    if (standing != STANDING_UNREAD || use == RETURN_DATES_READ)
        return standing;
    return use == RETURN_DATES_AWAIT_CENTRE ? STANDING_DATES_AWAIT_CENTRE : STANDING_DATES_OFF;
}

const char *standing_in_words(Standing standing)
{
    static const char *const WORDS[] = {
        [STANDING_EXCLUDED] = "Kept at the site: the agent sends nothing of it.",
        [STANDING_WAITING] = "Waiting: the broker has yet to confirm it. `clinicwire-agent status` "
                             "shows the link.",
        [STANDING_UNREAD] = "Not read yet: the agent has not taken it in as it is now. If that "
                            "lasts, see `clinicwire-agent status`.",
        [STANDING_GONE] = "Gone from OpenMRS, and the centre has not been told. If that lasts, see "
                          "`clinicwire-agent status`.",
        [STANDING_VOIDED] = "Voided in OpenMRS, so nobody is reminded.",
        [STANDING_DATE_ENDED] = "No longer a visit: the date was removed from its form, or another "
                                "form or a booking stands in its place.",
        [STANDING_OVER] = "Not watched: it is older than watch_days, or closed with no date.",
        [STANDING_CONFIRMED] = "Confirmed by the broker, as it is now. The centre's `clinicwire "
                               "why` tells what was sent.",
        [STANDING_UNKNOWN] = "Unknown to the agent.",
        [STANDING_DATES_OFF] = "Kept at the site: return dates are off. `clinicwire-agent check` "
                               "says why, and how to turn them on.",
        [STANDING_DATES_AWAIT_CENTRE] = "Kept at the site until the centre shows that it "
                                        "understands return dates. See `clinicwire-agent status`.",
    };
    return WORDS[standing];
}

GPtrArray *standing_obstacles(const Facts *facts)
{
    GPtrArray *obstacles = g_ptr_array_new();
    const struct {
        bool holds;
        const char *words;
    } all[] = {
        {facts->phone == NULL && facts->alternate_phone == NULL && facts->guardian_phone == NULL,
         "No phone: enter one in OpenMRS. `clinicwire-agent check` names the attribute to use."},
        {facts->start.at == NEVER, "It has no date, so there is nothing to remind of."},
        {status_group_of(facts->status) != STATUS_UPCOMING,
         "Its status is not one that is usually reminded."},
        {facts->time_in_doubt, "OpenMRS saved it in another time zone, so it is held. "
                               "`clinicwire-agent check` says how to mend that."},
        {facts->on_ward, "The patient is on a ward, or was on its day."},
        {facts->consent == ANSWER_NO, "The patient has not consented to reminders."},
        {facts->call_only == ANSWER_YES, "The patient is marked to be rung, and not texted."},
        {facts->patient_state == PATIENT_DECEASED, "The patient is marked as dead."},
        {facts->patient_state == PATIENT_VOIDED, "The patient is voided in OpenMRS."},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(all); i++)
        if (all[i].holds)
            g_ptr_array_add(obstacles, (char *)all[i].words);
    return obstacles;
}
