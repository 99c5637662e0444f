#include "tests/unit/support.h"

#include "common/base/text.h"
#include "processor/rules/appointment/companions.h"
#include "processor/rules/appointment/reminder_status.h"
#include "processor/rules/plan/plan.h"
#include "processor/rules/programme/privacy.h"
#include "processor/rules/sending/same_day.h"
#include "processor/rules/text/compose.h"
#include "tests/unit/table.h"

#define START "2027-03-10T09:00"
#define MAPPED "ART Clinic = art, GBV Recovery = silent, u-anc = anc, OPD = default"
#define EXPLICIT                                                                       \
    "[en]\nreminder = own[ {service}]\nchanged = moved[ {service}]\ncancelled = off\n" \
    "[sw]\nreminder = yetu[ {service}]\n"

static GHashTable *programmes;

static void define(const char *name, const char *settings)
{
    Programme *programme = programme_new(name);
    g_auto(GStrv) assignments = g_strsplit(settings, "|", -1);
    for (char **assignment = assignments; *assignment != NULL; assignment++)
        assert_true(settings_assign(programme->settings, *assignment, NULL));
    g_hash_table_replace(programmes, programme->name, programme);
}

static int define_all(void **state)
{
    programmes =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)programme_free);
    define("art", "remind=7d,1d|private=yes|templates=[en]\nreminder = see you");
    define("anc", "remind_at=10:00|notify_changes=no|templates=[en]\nreminder = antenatal");
    define("silent", "remind=None");
    return 0;
}

static int free_all(void **state)
{
    g_hash_table_unref(programmes);
    return 0;
}

static Tenant *tenant_mapping(const char *mappings)
{
    Tenant *tenant = tenant_with("provider=sms remind=2d");
    g_autoptr(GHashTable) providers = g_hash_table_new(g_str_hash, g_str_equal);
    g_hash_table_insert(providers, (char *)"sms", tenant->rules.providers->pdata[0]);
    assert_true(settings_set(tenant->settings, "templates", EXPLICIT, NULL));
    assert_true(settings_set(tenant->settings, "programmes", mappings, NULL));
    assert_true(tenant_resolve(tenant, providers, programmes, NULL));
    return tenant;
}

static Appointment *visit(const Tenant *tenant, const char *uuid, const char *service)
{
    Appointment *appointment = appointment_new(tenant, uuid);
    g_autoptr(GPtrArray) seen = g_ptr_array_new();
    appointment->facts.service = g_strdup(service);
    appointment->facts.patient_uuid = g_strdup("p");
    appointment_place(appointment, seen);
    hear_event(appointment, "2027-03-01T12:00", EVENT_CREATED, START);
    return appointment;
}

static void mappings_are_read_as_people_type_them(void **state)
{
    static const struct Case {
        const char *text;
        const char *read; /* or the start of the error */
    } CASES[] = {
        {"ART Clinic = art, GBV=silent", "artclinic=art gbv=silent "},
        {" art\u00a0 CLINIC=ART ;\r\nGBV\t=\tsilent,", "artclinic=art gbv=silent "},
        {"Ear, Nose and Throat = anc, A = art", "ear,noseandthroat=anc a=art "},
        {"\"Mother’s Day\" = anc", "mother'sday=anc "},
        {"PRE\u0301NATAL = anc, prénatal = anc", "pre\u0301natal=anc "},
        {"A = art, a = anc", "programmes: \"a\" is mapped to both art and anc"},
        {"ART Clinic", "programmes: write each as SERVICE = PROGRAMME"},
        {"A = art, B", "programmes: write each as"},
        {"A = art B = anc", "programmes: write each as"},
        {"= art", "programmes: write each as"},
    };
    for (const struct Case *c = CASES; c < CASES + G_N_ELEMENTS(CASES); c++) {
        g_autoptr(Tenant) tenant = tenant_new("clinic");
        g_autoptr(GError) error = NULL;
        g_autoptr(GString) read = g_string_new(NULL);
        if (!settings_set(tenant->settings, "programmes", c->text, &error))
            g_string_append_len(read, error->message, (gssize)strlen(c->read));
        for (guint i = 0; i < tenant->mappings->len; i++) {
            const Mapping *mapping = tenant->mappings->pdata[i];
            g_string_append_printf(read, "%s=%s ", mapping->folded, mapping->programme);
        }
        assert_string_equal(read->str, c->read);
    }
}

static void a_service_finds_its_programme(void **state)
{
    static const struct Case {
        const char *name;
        const char *mappings;
        const char *uuid;
        const char *service;
        const char *filing;
    } CASES[] = {
        {"by name", MAPPED, NULL, "art  clinic", "art"},
        {"by uuid, ahead of its name", MAPPED, "U-ANC", "ART Clinic", "anc"},
        {"renamed", MAPPED, "u-gbv", "Wellness", "silent"},
        {"by a name that came with the uuid", MAPPED, NULL, "Antenatal", "anc"},
        {"a new name with a uuid", MAPPED, "u-new", "Eyes", NULL},
        {"a new name alone", MAPPED, NULL, "Eyes", AWAITING_MAPPING},
        {"one that is stored as new", MAPPED, NULL, "Skin", AWAITING_MAPPING},
        {"one from before", MAPPED, NULL, "Dental", NULL},
        {"mapped to the tenant's rules", "A = art, Skin = default", NULL, "Skin", NULL},
        {"nothing is silent or private", "A = anc", NULL, "Eyes", NULL},
        {"no service", MAPPED, NULL, NULL, NULL},
        {"a private mapping matches nothing", "HIV = art", "u-new", "Dental", AWAITING_MAPPING},
        {"nor does a silent one", "ART Clinic = art, X = silent", "u-new", NULL, AWAITING_MAPPING},
        {"nor does a harmless one", "ART Clinic = art, X = anc", NULL, "Dental", NULL},
        {"mapped meanwhile", "HIV = art, Dental = default", NULL, "Dental", NULL},
        {"no service meanwhile", "HIV = art", NULL, NULL, NULL},
        {"said to be absent", "tb, adults = art, Rape = silent", NULL, "Dental", NULL},
        {"part of an absent name", "Adult = art", NULL, "Dental", AWAITING_MAPPING},
    };
    g_autoptr(GPtrArray) seen = g_ptr_array_new_with_free_func((GDestroyNotify)service_free);
    g_ptr_array_add(seen, service_new("u-gbv", "GBV Recovery", false));
    g_ptr_array_add(seen, service_new("u-art", "ART Clinic", false));
    g_ptr_array_add(seen, service_new("u-anc", "Antenatal", false));
    g_ptr_array_add(seen, service_new(NULL, "Skin", true));
    g_ptr_array_add(seen, service_new(NULL, "Dental", false));
    for (const struct Case *c = CASES; c < CASES + G_N_ELEMENTS(CASES); c++) {
        g_autoptr(Tenant) tenant = tenant_mapping(c->mappings);
        assert_true(settings_set(tenant->settings, "absent_services", "TB, Adults,rape", NULL));
        g_autoptr(Service) service = service_new(c->uuid, c->service, false);
        const char *filing = privacy_filing(service_place(service, tenant, seen));
        expect_equal(c->name, text_equal(filing, c->filing), true);
    }
}

static void what_a_programme_leaves_out_comes_from_the_tenant(void **state)
{
    g_autoptr(Tenant) tenant = tenant_mapping("ART = art, ANC = anc, OPD = default");
    g_autoptr(Appointment) art = visit(tenant, "a", "ART");
    g_autoptr(Appointment) anc = visit(tenant, "b", "ANC");
    g_autoptr(Appointment) other = visit(tenant, "c", "OPD");
    expect_messages(art, "03-03 09:00, 03-09 09:00");
    expect_messages(anc, "03-08 10:00");
    expect_messages(other, "03-08 09:00");
    assert_true(art->rules->notify_changes);
    assert_false(anc->rules->notify_changes);
}

static void a_tenants_explicit_words_do_not_reach_a_programmes_patients(void **state)
{
    static const struct Case {
        const char *service;
        const char *language;
        const char *kind;
        const char *begins;
    } CASES[] = {
        {"OPD", "sw", "reminder", "yetu"},      {"ART", "en", "reminder", "see you"},
        {"ART", "sw", "reminder", "{site}"},    {"ART", "en", "changed", "{site}"},
        {"ART", "en", "cancelled", "off"},      {"ANC", "en", "changed", "moved"},
        {"ANC", "xx", "reminder", "antenatal"},
    };
    g_autoptr(Tenant) tenant = tenant_mapping("ART = art, ANC = anc, OPD = default");
    for (const struct Case *c = CASES; c < CASES + G_N_ELEMENTS(CASES); c++) {
        g_autoptr(Appointment) appointment = visit(tenant, "a", c->service);
        text_replace(&appointment->facts.language, c->language);
        const char *text = compose_choose(appointment, c->kind)->text;
        expect_equal(text, g_str_has_prefix(text, c->begins), true);
    }
}

static void a_silent_programme_has_a_reason_and_no_call_until_it_is_erased(void **state)
{
    g_autoptr(Tenant) tenant = tenant_mapping(MAPPED);
    g_autoptr(Appointment) silent = visit(tenant, "a", "GBV Recovery");
    g_autoptr(Appointment) waiting = visit(tenant, "b", "Eyes");
    expect_messages(silent, "silent_programme");
    expect_messages(waiting, "unmapped_service");
    assert_false(reminder_status_of(silent, at("2027-03-09T12:00Z")).needs_call);
    assert_false(reminder_status_of(waiting, at("2027-03-09T12:00Z")).needs_call);
    appointment_erase(silent);
    expect_messages(silent, "erased");
    assert_null(privacy_filing(silent->placement));
}

static void visits_of_different_programmes_are_not_combined(void **state)
{
    g_autoptr(Tenant) tenant = tenant_mapping("ART = art, PrEP = art, OPD = default");
    g_autoptr(GPtrArray) visits = g_ptr_array_new_with_free_func((GDestroyNotify)appointment_free);
    g_autoptr(GPtrArray) groups = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) services = text_split_list("ART, PrEP, OPD");
    for (guint i = 0; i < services->len; i++) {
        Appointment *appointment = visit(tenant, services->pdata[i], services->pdata[i]);
        text_replace(&appointment->facts.patient_uuid, "p");
        g_ptr_array_add(visits, appointment);
        g_ptr_array_add(groups, same_day_group(appointment, &(Message){.start = at(START)}));
    }
    g_autoptr(GPtrArray) none = g_ptr_array_new();
    companions_find(visits, none);
    assert_int_equal(((Appointment *)visits->pdata[0])->companions->len, 1);
    assert_int_equal(((Appointment *)visits->pdata[2])->companions->len, 0);
    assert_string_equal(groups->pdata[0], groups->pdata[1]);
    assert_string_not_equal(groups->pdata[0], groups->pdata[2]);
}

static void an_announcement_spares_the_silent_and_the_unnamed_private(void **state)
{
    static const struct Case {
        const char *service;
        const char *named;
        bool goes;
    } CASES[] = {
        {"OPD", NULL, true},
        {"ART Clinic", NULL, false},
        {"ART Clinic", "art clinic", true},
        {"GBV Recovery", NULL, false},
        {"GBV Recovery", "GBV Recovery", false},
        {"Not mapped yet", "Not mapped yet", false},
    };
    g_autoptr(Tenant) tenant = tenant_mapping(MAPPED);
    for (const struct Case *c = CASES; c < CASES + G_N_ELEMENTS(CASES); c++) {
        g_autoptr(Appointment) appointment = visit(tenant, "a", c->service);
        g_autoptr(Announcement) announcement = announcement_new(tenant->id, at("2027-03-10T00:00"));
        announcement->id = id_random();
        appointment->facts.service = g_strdup(c->service);
        announcement->service = g_strdup(c->named);
        assert_true(announcement_set_text(announcement, NULL, "Closed", NULL));
        const Message *message = plan_announce(appointment, announcement, at("2027-03-09T09:00"));
        expect_equal(c->service, message != NULL && message_is_waiting(message), c->goes);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(mappings_are_read_as_people_type_them),
        cmocka_unit_test(an_announcement_spares_the_silent_and_the_unnamed_private),
        cmocka_unit_test(a_service_finds_its_programme),
        cmocka_unit_test(what_a_programme_leaves_out_comes_from_the_tenant),
        cmocka_unit_test(a_tenants_explicit_words_do_not_reach_a_programmes_patients),
        cmocka_unit_test(a_silent_programme_has_a_reason_and_no_call_until_it_is_erased),
        cmocka_unit_test(visits_of_different_programmes_are_not_combined),
    };
    return cmocka_run_group_tests(tests, define_all, free_all);
}
