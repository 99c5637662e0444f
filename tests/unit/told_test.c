/* What a patient last heard, by any means, decides their notice and whether they are listed. */
#include "processor/rules/appointment/companions.h"
#include "processor/rules/appointment/former_patient.h"
#include "processor/rules/appointment/reminder_status.h"
#include "processor/rules/appointment/shown_news.h"
#include "processor/rules/plan/plan.h"
#include "processor/rules/plan/plan_restore.h"
#include "processor/rules/text/compose.h"
#include "tests/unit/table.h"

#include <string.h>

#define AMINA "'patientUuid': 'p1', 'patientName': 'Amina', 'phoneNumber': '0700000001', "
#define SUNDAY "'startDateTime': '2027-01-17T10:00'"
#define MONDAY "'startDateTime': '2027-01-18T10:00'"

static const struct {
    const char *name;
    EventType type;
    const char *members;
} EDITS[] = {
    {"book", EVENT_UPDATED, AMINA SUNDAY},
    {"move", EVENT_UPDATED, AMINA MONDAY},
    {"cancel", EVENT_CANCELLED, SUNDAY},
    {"void", EVENT_VOIDED, SUNDAY},
    {"exclude", EVENT_VOIDED, "'status': 'Excluded'"},
    {"request", EVENT_UPDATED, AMINA SUNDAY ", 'status': 'Requested'"},
    {"arrive", EVENT_UPDATED, AMINA SUNDAY ", 'status': 'CheckedIn'"},
    {"merge", EVENT_UPDATED,
     "'patientUuid': 'p2', 'patientName': 'Aminah', 'phoneNumber': '0700000001', "
     "'mergedPatientUuids': ['p1'], " SUNDAY},
};

static Announcement *closure_of(const Appointment *visit)
{
    Announcement *announcement = announcement_new(
        "clinic", calendar_wall_midnight(visit->tenant->zone, appointment_start(visit)));
    assert_true(announcement_set_text(announcement, NULL, "Closed.", NULL));
    announcement->day_was_closed = true;
    announcement->says_closed = true;
    return announcement;
}

static void take_step(Tenant *tenant, Appointment *visit, const char *step, Instant now)
{
    for (size_t i = 0; i < G_N_ELEMENTS(EDITS); i++) {
        g_autoptr(Event) event = event_with(EDITS[i].type, now, EDITS[i].members);
        if (text_equal(step, EDITS[i].name))
            appointment_apply(visit, event, now, now);
    }
    if (text_equal(step, "ring"))
        assert_true(shown_news_read(visit, NULL, note_on(visit, "told", now), NULL));
    if (text_equal(step, "ring-in-0.2"))
        note_on(visit, "told", now);
    if (text_equal(step, "announce") || text_equal(step, "restore")) {
        g_autoptr(Announcement) announcement = closure_of(visit);
        announcement->restored_at = text_equal(step, "restore") ? now : NEVER;
        if (announcement->restored_at != NEVER)
            plan_closure_after_restore(visit, announcement, now);
        else
            plan_announce(visit, announcement, now);
    }
    visit->opted_out |= text_equal(step, "stop");
    visit->placement.awaits_mapping |= text_equal(step, "unmap");
    if (strchr(step, '=') != NULL)
        assert_true(settings_assign(tenant->settings, step, NULL));
    plan_messages(visit, (Occasion){.now = now, .after_change = true});
    if (text_equal(step, "send"))
        attempt_what_is_due(visit, now, OUTCOME_ACCEPTED);
    if (text_equal(step, "fail") || text_equal(step, "doubt"))
        attempt_what_is_due(visit, now, *step == 'f' ? OUTCOME_FAILED : OUTCOME_UNKNOWN);
}

static char *waiting_notices(const Appointment *visit)
{
    GString *kinds = g_string_new(NULL);
    for (guint i = 0; i < visit->messages->len; i++) {
        const Message *message = visit->messages->pdata[i];
        if (message_is_waiting(message) && message->kind != KIND_REMINDER)
            g_string_append(kinds, kind_name(message->kind));
    }
    return g_string_free(kinds, FALSE);
}

#define CLOSE " pause_dates=2027-01-17"
#define CLOSE_MONDAY " pause_dates=2027-01-18"
#define OPEN " pause_dates=none"

static void the_misled_are_listed_and_texted_where_it_is_certain(void **state)
{
    static const struct Case {
        const char *steps;
        const char *untrue;
        const char *notice;
    } CASES[] = {
        {"book ring move", "come", "changed"},
        {"book ring move send", NULL, NULL},
        {"book ring move ring", NULL, NULL},
        {"book ring move doubt", "come", NULL},
        {"book ring cancel", "come", "cancelled"},
        {"book send cancel fail ring book", "off", "changed"},
        {"book send move doubt book", "come", "changed"},
        {"book send notify_changes=no move", "come", NULL},
        {"book send unmap cancel", "come", NULL},
        {"book send stop", NULL, NULL},
        {"book send stop cancel", "come", NULL},
        {"book send void", "come", NULL},
        {"book send request", "come", NULL},
        {"book send exclude", NULL, NULL},
        {"book send move send arrive", NULL, NULL},
        {"book send merge cancel", "come", "cancelled"},
        {"book ring-in-0.2 cancel", "come", "cancelled"},
        {"book send cancel send ring-in-0.2", NULL, NULL},
        {"book send" CLOSE " ring", NULL, NULL},
        {"book send" CLOSE " ring" OPEN, "closed", "changed"},
        {"book" CLOSE " announce send" OPEN, "closed", "changed"},
        {"book" CLOSE " announce send move", "closed", "changed"},
        {"book send" CLOSE " announce" OPEN, NULL, NULL},
        {"book send" CLOSE " announce send cancel", NULL, "cancelled"},
        {"book send" CLOSE_MONDAY " move fail announce send", "come", NULL},
        {"book send" CLOSE_MONDAY " move announce send", NULL, NULL},
        {"book send restore", "closed", NULL},
    };
    for (const struct Case *c = CASES; c < CASES + G_N_ELEMENTS(CASES); c++) {
        g_autoptr(Tenant) tenant = tenant_with("remind=7d notice_delay=0s");
        g_autoptr(Appointment) visit = appointment_new(tenant, "a");
        g_auto(GStrv) steps = g_strsplit(c->steps, " ", -1);
        Instant now = NOW;
        for (char **step = steps; *step != NULL; step++)
            take_step(tenant, visit, *step, now += MINUTE);
        ReminderStatus status = reminder_status_of(visit, now);
        g_autofree char *notices = waiting_notices(visit);
        expect_text(c->steps, tells_name(status.untrue.tells), c->untrue);
        expect_equal(c->steps, status.needs_call, c->untrue != NULL);
        expect_text(c->steps, notices, c->notice);
        expect_equal(c->steps, reminder_status_of(visit, NOW + 4 * DAY).needs_call, false);
    }
}

static void a_former_patient_keeps_the_start_that_they_expect(void **state)
{
    g_autoptr(Tenant) tenant = tenant_with("remind=7d notice_delay=0s");
    g_autoptr(Appointment) visit = appointment_new(tenant, "a");
    take_step(tenant, visit, "book", NOW);
    assert_null(former_patient_keeps(visit, NOW));
    take_step(tenant, visit, "send", NOW);
    Instant expected = appointment_start(visit);
    take_step(tenant, visit, "move", NOW + MINUTE);
    g_autoptr(Appointment) kept = former_patient_keeps(visit, NOW + MINUTE);
    plan_messages(kept, (Occasion){.now = NOW + MINUTE, .after_change = true});
    assert_int_equal(appointment_start(kept), expected);
    assert_int_equal(kept->messages->len, 0);
    assert_true(reminder_status_of(kept, NOW + MINUTE).needs_call);
    assert_true(uuid_check("uuid", kept->uuid, NULL));
}

static void a_restore_does_not_take_back_what_a_call_told(void **state)
{
    g_autoptr(Tenant) tenant = tenant_with("remind=7d notice_delay=0s");
    g_autoptr(Appointment) visit = appointment_new(tenant, "a");
    g_autoptr(Appointment) restored = appointment_new(tenant, "a");
    take_step(tenant, visit, "book", NOW);
    take_step(tenant, visit, "cancel", NOW + MINUTE);
    take_step(tenant, visit, "ring", NOW + 2 * MINUTE);
    take_step(tenant, restored, "book", NOW);
    g_ptr_array_add(restored->notes, note_ref(visit->notes->pdata[0]));
    take_step(tenant, restored, "send", NOW + 3 * MINUTE);
    expect_messages(restored, "restore, changed:restore");
    assert_true(reminder_status_of(restored, NOW + 3 * MINUTE).needs_call);
    take_step(tenant, restored, "cancel", NOW + 4 * MINUTE);
    assert_false(reminder_status_of(restored, NOW + 4 * MINUTE).needs_call);
}

static void a_day_that_is_opened_again_says_so(void **state)
{
    g_autoptr(Tenant) tenant = tenant_with("remind=1d notice_delay=0s");
    g_autoptr(Appointment) visit = appointment_new(tenant, "a");
    g_auto(GStrv) steps = g_strsplit("book" CLOSE " ring" OPEN, " ", -1);
    Instant now = NOW;
    for (char **step = steps; *step != NULL; step++)
        take_step(tenant, visit, *step, now += MINUTE);
    const Message *notice = visit->messages->pdata[visit->messages->len - 1];
    g_autofree char *text = compose_message(visit, notice, false, now);
    assert_non_null(strstr(text, "we are open after all. Your appointment is on Sunday"));
}

static void a_day_that_is_booked_afresh_misleads_nobody(void **state)
{
    g_autoptr(Tenant) tenant = tenant_with("remind=7d remind_at=08:00");
    g_autoptr(GPtrArray) visits = g_ptr_array_new_with_free_func((GDestroyNotify)appointment_free);
    g_autoptr(GPtrArray) none = g_ptr_array_new();
    g_ptr_array_add(visits, appointment_new(tenant, "a"));
    g_ptr_array_add(visits, appointment_new(tenant, "b"));
    take_step(tenant, visits->pdata[0], "book", NOW);
    take_step(tenant, visits->pdata[0], "ring", NOW);
    take_step(tenant, visits->pdata[0], "void", NOW + MINUTE);
    assert_true(reminder_status_of(visits->pdata[0], NOW + MINUTE).needs_call);
    take_step(tenant, visits->pdata[1], "book", NOW + MINUTE);
    companions_find(visits, none);
    assert_false(reminder_status_of(visits->pdata[0], NOW + MINUTE).needs_call);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_restore_does_not_take_back_what_a_call_told),
        cmocka_unit_test(a_day_that_is_opened_again_says_so),
        cmocka_unit_test(a_day_that_is_booked_afresh_misleads_nobody),
        cmocka_unit_test(the_misled_are_listed_and_texted_where_it_is_certain),
        cmocka_unit_test(a_former_patient_keeps_the_start_that_they_expect),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
