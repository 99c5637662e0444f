#include "processor/views/site/site_findings.h"

#include <inttypes.h>

static bool leaves_return_dates(const Heartbeat *last, ReturnDateUse why)
{
    return last->return_dates == why && last->return_dates_found > 0;
}

static char *counted(int64_t count, bool with_counts)
{
    return with_counts ? g_strdup_printf(" (%" PRId64 ")", count) : g_strdup("");
}

/* Frees the words. */
static void say(SetupWarningVisitor *visit, void *context, bool stops_work, const char *code,
                char *words)
{
    visit(&(SetupWarning){"sites", stops_work, words, code}, context);
    g_free(words);
}

void site_findings_list(const Site *site, bool with_counts, SetupWarningVisitor *visit,
                        void *context)
{
    const Heartbeat *last = &site->last;
    bool cannot_read = last->read_problem[0] != '\0';
    /* An agent that sends nothing because of an exclusion waits for a person, however long. */
    if (cannot_read)
        say(visit, context, last->unmatched_exclusions > 0, NULL,
            g_strconcat("cannot read OpenMRS: ", last->read_problem, NULL));
    if (last->unmatched_exclusions > 0)
        say(visit, context, false, NULL,
            g_strdup_printf("%" PRId64 " of its exclusions match nothing%s",
                            last->unmatched_exclusions,
                            cannot_read ? "" : ", so those patients may be texted"));

    g_autofree char *bookings = counted(last->times_in_doubt, with_counts);
    if (last->times_in_doubt > 0)
        say(visit, context, true, "times_in_doubt",
            g_strdup_printf("OpenMRS has saved bookings in another time zone%s, and their texts "
                            "are held; start OpenMRS in its usual zone again, and save anew "
                            "the bookings that `clinicwire-agent check` lists there",
                            bookings));

    g_autofree char *patients = counted(last->return_dates_found, with_counts);
    if (leaves_return_dates(last, RETURN_DATES_OFF))
        say(visit, context, false, "return_dates_off",
            g_strdup_printf("patients with a return date%s are not reminded, because return dates "
                            "are off; map its programmes, and then have someone at the site set "
                            "`return_date_concepts = auto`",
                            patients));
    if (leaves_return_dates(last, RETURN_DATES_AWAIT_CENTRE))
        say(visit, context, false, "return_dates_await_centre",
            g_strdup_printf("patients with a return date%s are not reminded until the site has "
                            "the centre's terms; if this lasts, see that the scheduler runs, and "
                            "look for `command.refused` in the agent's log",
                            patients));
}

const char *site_findings_cause(const Site *site)
{
    if (site->last.times_in_doubt > 0)
        return "times_in_doubt";
    return leaves_return_dates(&site->last, RETURN_DATES_OFF) ? "return_dates_off" : NULL;
}
