/* The planner under seeded histories: events in any order, repeated, with sends between them. */
#include "tests/unit/support.h"

#include "processor/rules/plan/plan.h"
#include "processor/store/message/message_rows.h"

#define SEEDS 400
#define EVENTS 6
#define STEPS 40

static const char *const SETTINGS[] = {
    "",
    "remind=3d,1d,2h quiet=none",
    "remind_at=10:00 remind=2d,1d",
    "confirm_bookings=yes notice_delay=0s",
    "pause_dates=2027-03-09",
    "pause_dates=2027-03-08..2027-03-09 remind=3d,2d,1d,1h confirm_bookings=yes",
};
static const char *const STARTS[] = {"2027-03-10T06:30", "2027-03-10T15:00", "2027-03-11T09:00"};
static const char *const STATUSES[] = {"Scheduled", "Scheduled", "Scheduled", "Cancelled",
                                       "WaitList"};
static const EventType TYPES[] = {EVENT_CREATED, EVENT_UPDATED, EVENT_UPDATED, EVENT_CANCELLED};
static const Outcome OUTCOMES[] = {OUTCOME_ACCEPTED, OUTCOME_ACCEPTED, OUTCOME_UNKNOWN,
                                   OUTCOME_FAILED};

#define PICK(chance, table) (table)[g_rand_int_range(chance, 0, G_N_ELEMENTS(table))]

typedef void Property(Appointment *appointment, Instant now, guint32 seed);

static GPtrArray *random_events(GRand *chance, Instant now)
{
    GPtrArray *events = g_ptr_array_new_with_free_func((GDestroyNotify)event_free);
    for (int i = 1; i <= EVENTS; i++) {
        const char *start = PICK(chance, STARTS);
        g_autofree char *members = g_strdup_printf(
            "'phoneNumber': '+254700000001', 'startDateTime': '%s', 'status': '%s', 'sequence': %d",
            start, PICK(chance, STATUSES), i);
        g_ptr_array_add(events, event_with(PICK(chance, TYPES), now, members));
    }
    return events;
}

/* Returns how many messages the patient was told. */
static int run_history(guint32 seed, Property *holds)
{
    g_autoptr(GRand) chance = g_rand_new_with_seed(seed);
    g_autoptr(Tenant) tenant = tenant_with(PICK(chance, SETTINGS));
    g_autoptr(Appointment) appointment = appointment_new(tenant, "a");
    Instant now = at("2027-03-07T00:00:00Z");
    g_autoptr(GPtrArray) events = random_events(chance, now);
    for (int step = 0; step < STEPS; step++) {
        now += g_rand_int_range(chance, 1, 300) * MINUTE;
        /* The window moves on, so that new events keep coming among the repeats. */
        const Event *event =
            events->pdata[g_rand_int_range(chance, 0, 2 + step * (EVENTS - 1) / STEPS)];
        Before before = plan_before_event(appointment);
        if (appointment_apply(appointment, event, event->sequence, now) == EVENT_APPLIED)
            plan_news(appointment, event, before, now);
        plan_messages(appointment, (Occasion){.now = now, .after_change = true});
        holds(appointment, now, seed);
        now += 2 * MINUTE;
        attempt_what_is_due(appointment, now, PICK(chance, OUTCOMES));
        holds(appointment, now, seed);
    }
    int told = 0;
    for (guint i = 0; i < appointment->messages->len; i++)
        told += message_was_told(appointment->messages->pdata[i]);
    return told;
}

static void check(Property *holds)
{
    int told = 0;
    for (guint32 seed = 1; seed <= SEEDS; seed++)
        told += run_history(seed, holds);
    /* Histories in which nothing is sent would prove nothing. */
    assert_true(told > SEEDS);
}

static void is_settled(Appointment *appointment, Instant now, guint32 seed)
{
    const GPtrArray *messages = appointment->messages;
    g_autoptr(GArray) before = g_array_new(FALSE, FALSE, sizeof(Message));
    for (guint i = 0; i < messages->len; i++)
        g_array_append_vals(before, messages->pdata[i], 1);
    plan_messages(appointment, (Occasion){.now = now});
    for (guint i = 0; i < messages->len; i++)
        if (i >= before->len ||
            !records_equal(MESSAGE_COLUMNS, &g_array_index(before, Message, i), messages->pdata[i]))
            g_error("seed %u: planning again changed message %u", seed, i);
}

static bool is_taken_back(const GPtrArray *messages, const Message *first, const Message *second)
{
    for (guint i = 0; i < messages->len; i++) {
        const Message *between = messages->pdata[i];
        if (message_was_told(between) && between->attempted_at >= first->attempted_at &&
            between->attempted_at <= second->attempted_at &&
            (between->start != first->start || message_tells(between) != message_tells(first)))
            return true;
    }
    return false;
}

/* A notice may say the same again, but only once another has said otherwise. */
static bool repeats(const GPtrArray *messages, const Message *first, const Message *second)
{
    return message_was_told(first) && message_was_told(second) &&
           first->attempted_at <= second->attempted_at && first->kind == second->kind &&
           first->start == second->start && first->offset == second->offset &&
           (first->kind == KIND_REMINDER || !is_taken_back(messages, first, second));
}

static void has_no_repeat(Appointment *appointment, Instant now, guint32 seed)
{
    const GPtrArray *messages = appointment->messages;
    for (guint i = 0; i < messages->len; i++) {
        const Message *message = messages->pdata[i];
        if (message->attempts > 1)
            g_error("seed %u: message %u went twice", seed, i);
        for (guint j = 0; j < messages->len; j++)
            if (i != j && repeats(messages, message, messages->pdata[j]))
                g_error("seed %u: message %u repeats %u", seed, j, i);
    }
}

static void planning_twice_changes_nothing(void **state)
{
    check(is_settled);
}

static void no_order_of_events_repeats_a_message(void **state)
{
    check(has_no_repeat);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(planning_twice_changes_nothing),
        cmocka_unit_test(no_order_of_events_repeats_a_message),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
