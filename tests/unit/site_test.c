/* What heartbeats say of a site: "A site's state" in docs/operator-guide.md. */
#include "processor/rules/site/site.h"
#include "tests/unit/table.h"

#include <string.h>

#define INTERVAL (30 * SECOND)

/*
 * A letter for each heartbeat: matching, differing, with a backlog, holding rows back, unable to
 * read, from another machine (p), from a restart in place, or from a new state folder. An e is an
 * event, and a dot is a turn in which nothing is heard. The last comes at NOW.
 */
static Site after_heartbeats(const char *letters)
{
    Site site = {0};
    const Tally ours = {3, 7};
    for (const char *letter = letters; *letter != '\0'; letter++) {
        Instant now = NOW - (int64_t)strlen(letter + 1) * INTERVAL;
        if (*letter == '.')
            continue;
        if (*letter == 'e') {
            site_hear_event(&site, true, now);
            continue;
        }
        const Heartbeat heartbeat = {
            .place_id = {{*letter == 'p' ? 'b' : 'a'}},
            .agent_id = {{*letter == 'n' ? 'b' : 'a'}},
            .run_id = {{(char)(strchr("pr", *letter) != NULL ? *letter : 'a')}},
            .clock = now,
            .interval = INTERVAL,
            .read_interval = INTERVAL,
            .backlog = *letter == 'b',
            .held_back = *letter == 'h',
            .last_read = *letter == 'u' ? now - HOUR : now,
            .cutoff = now,
            .tally = {3, *letter == 'd' || *letter == 'b' ? 8 : 7},
        };
        site_hear(&site, &heartbeat, heartbeat_is_settled(&heartbeat) ? &ours : NULL, now);
    }
    return site;
}

static void heartbeats_give_the_state(void **state)
{
    static const struct Case {
        const char *name;
        const char *heartbeats;
        Duration since;
        const char *state;
        bool resync;
    } CASES[] = {
        {"nothing yet", "", 0, "never_connected", false},
        {"all is well", "m", 0, "in_sync", false},
        {"a backlog is no mismatch", "bbb", 0, "behind", false},
        {"rows held back", "h", 0, "behind", false},
        {"OpenMRS cannot be read", "u", 0, "behind", false},
        {"nor for long", "muuuu", 0, "silent", false},
        {"heartbeats wait behind events", "beeeee", 0, "behind", false},
        {"two mismatches in a row", "dd", 0, "mismatched", true},
        {"two mismatches apart", "dmdm", 0, "in_sync", false},
        {"a lost state folder", "mn", 0, "in_sync", true},
        {"two heartbeats missing", "m", 3 * INTERVAL - SECOND, "in_sync", false},
        {"three missing", "m", 3 * INTERVAL + 5 * SECOND, "silent", false},
        {"silence is the worst", "dd", HOUR, "silent", true},
    };
    for (const struct Case *c = CASES; c < CASES + G_N_ELEMENTS(CASES); c++) {
        Site site = after_heartbeats(c->heartbeats);
        expect_text(c->name, site_state_name(site_state(&site, NOW + c->since)), c->state);
        expect_equal(c->name, site.resync_wanted, c->resync);
    }
    assert_string_equal(site_state_name(site_state(&(Site){.last_event_at = NOW}, NOW)),
                        "no_agent");
}

static void resyncs_back_off(void **state)
{
    static const struct Case {
        const char *name;
        int64_t resyncs;
        Duration since;
        bool wanted;
    } CASES[] = {
        {"one was just asked for", 1, INTERVAL, false},
        {"one did not help", 1, HOUR, true},
        {"many did not help", 10, HOUR, false},
        {"it never gives up", 1000, 2 * DAY, true},
    };
    for (const struct Case *c = CASES; c < CASES + G_N_ELEMENTS(CASES); c++) {
        Site site = after_heartbeats("d");
        site.resyncs = c->resyncs;
        site.resync_at = NOW - c->since;
        const Heartbeat heartbeat = site.last;
        site_hear(&site, &heartbeat, &(Tally){0}, NOW);
        expect_equal(c->name, site.resync_wanted, c->wanted);
    }
}

static void a_metered_site_has_time_to_answer_a_quicker_copy(void **state)
{
    const Heartbeat real = {.run_id = {"a"}, .interval = 6 * MINUTE};
    const Heartbeat copy = {.run_id = {"b"}, .interval = INTERVAL};
    Site site = {0};
    site_hear(&site, &real, NULL, NOW);
    for (Instant now = NOW + 5 * MINUTE; now <= NOW + 17 * MINUTE; now += INTERVAL) {
        site_hear(&site, &copy, NULL, now);
        site_hear_event(&site, true, now);
        assert_true(site_needs_hold(&site, HOLD_TWO_AGENTS, now));
    }
    assert_false(site_may_have_two_agents(&site, NOW + 19 * MINUTE));
}

static void two_agents_are_told_from_a_restart(void **state)
{
    static const struct Case {
        const char *name;
        const char *heartbeats;
        bool warns;
    } CASES[] = {
        {"one agent", "mmm", false},
        {"a restart", "mmpp", false},
        {"two take turns", "mpm", true},
        {"one of them was stopped", "mpmmmmmm", false},
    };
    for (const struct Case *c = CASES; c < CASES + G_N_ELEMENTS(CASES); c++) {
        Site site = after_heartbeats(c->heartbeats);
        expect_equal(c->name, site_has_two_agents(&site), c->warns);
    }
}

static void a_clock_is_wrong_beyond_five_minutes(void **state)
{
    static const struct Case {
        const char *name;
        Duration ahead;
        bool caught_up;
        bool warns;
    } CASES[] = {
        {"five minutes fast", 5 * MINUTE, true, false},
        {"faster", 5 * MINUTE + SECOND, true, true},
        {"slow", -6 * MINUTE, true, true},
        {"the heartbeat waited in a queue", -HOUR, false, false},
    };
    for (const struct Case *c = CASES; c < CASES + G_N_ELEMENTS(CASES); c++) {
        Site site = {0};
        site_witness_clock(&site, c->ahead, c->caught_up, 0);
        expect_equal(c->name, site_has_wrong_clock(&site), c->warns);
    }
}

static void a_site_is_held_while_its_words_are_in_doubt(void **state)
{
    static const struct Case {
        const char *name;
        const char *heartbeats;
        Duration since;
        HoldCause cause;
        bool held;
    } CASES[] = {
        {"a backlog", "mb", 0, HOLD_SITE_CATCHING_UP, true},
        {"on a slow link", "mbeeeeee", 0, HOLD_SITE_CATCHING_UP, true},
        {"it has arrived", "mbeem", 0, HOLD_SITE_CATCHING_UP, false},
        {"the link is lost again", "mbe", HOUR, HOLD_SITE_CATCHING_UP, false},
        {"a restart in place", "mre", 0, HOLD_TWO_AGENTS, false},
        {"a newcomer that has changed nothing", "mp", 0, HOLD_TWO_AGENTS, false},
        {"a newcomer's first event", "mpe", 0, HOLD_TWO_AGENTS, true},
        {"it was a move to another machine", "mpeppp", 0, HOLD_TWO_AGENTS, false},
        {"which then fell silent", "mpe", HOUR, HOLD_TWO_AGENTS, false},
        {"two speak", "mpmpm", 0, HOLD_TWO_AGENTS, true},
        {"both fall silent", "mpm", HOUR, HOLD_TWO_AGENTS, true},
        {"after an outage, the copy is back first", "mpemp.....p", 0, HOLD_TWO_AGENTS, true},
        {"or the other is", "mpemp.....m", 0, HOLD_TWO_AGENTS, true},
        {"and stays alone", "mpemp.....mmmmm", 0, HOLD_TWO_AGENTS, false},
        {"a move, then an outage", "mpeppp.....pe", 0, HOLD_TWO_AGENTS, false},
        {"one is left, and differs", "mpddddd", 0, HOLD_TWO_AGENTS, true},
        {"one is left, and agrees", "mpddddm", 0, HOLD_TWO_AGENTS, false},
    };
    for (const struct Case *c = CASES; c < CASES + G_N_ELEMENTS(CASES); c++) {
        Site site = after_heartbeats(c->heartbeats);
        expect_equal(c->name, site_needs_hold(&site, c->cause, NOW + c->since), c->held);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(heartbeats_give_the_state),
        cmocka_unit_test(resyncs_back_off),
        cmocka_unit_test(a_site_is_held_while_its_words_are_in_doubt),
        cmocka_unit_test(a_metered_site_has_time_to_answer_a_quicker_copy),
        cmocka_unit_test(two_agents_are_told_from_a_restart),
        cmocka_unit_test(a_clock_is_wrong_beyond_five_minutes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
