#include "common/http/form.h"
#include "processor/providers/provider.h"
#include "processor/rules/replies/reply_parser.h"
#include "processor/rules/text/compose.h"
#include "processor/rules/text/segments.h"
#include "tests/unit/support.h"

#include <string.h>

static const struct {
    const char *text;
    Intent intent;
    const char *code;
} ANSWERS[] = {
    {"1", INTENT_CONFIRM, ""},
    {" १ ", INTENT_CONFIRM, ""},
    {"٢", INTENT_CANCEL, ""},
    {"２.", INTENT_CANCEL, ""},
    {"2\xef\xb8\x8f\xe2\x83\xa3", INTENT_CANCEL, ""},
    {"SÍ", INTENT_CONFIRM, ""},
    {"2 345", INTENT_CANCEL, "345"},
    {"2345", INTENT_CANCEL, "345"},
    {"345, 2", INTENT_CANCEL, "345"},
    {"1 code 987", INTENT_CONFIRM, "987"},
    {"Stop!", INTENT_STOP, ""},
    {"Arrêt", INTENT_STOP, ""},
    {"start", INTENT_START, ""},
    {"12", INTENT_UNCLEAR, ""},
    {"1 2", INTENT_UNCLEAR, ""},
    {"2?", INTENT_UNCLEAR, ""},
    {"2 pm", INTENT_UNCLEAR, ""},
    {"2.30", INTENT_UNCLEAR, ""},
    {"no", INTENT_UNCLEAR, ""},
    {"do not cancel", INTENT_UNCLEAR, ""},
    {"", INTENT_UNCLEAR, ""},
    {"2؟", INTENT_UNCLEAR, ""},
    {"cancel؟", INTENT_UNCLEAR, ""},
    {"2❓", INTENT_UNCLEAR, ""},
    {"¿2", INTENT_UNCLEAR, ""},
    {"2？", INTENT_UNCLEAR, ""},
    {"2፧", INTENT_UNCLEAR, ""},
    {"2⁉", INTENT_UNCLEAR, ""},
    {"ok 👎", INTENT_UNCLEAR, ""},
    {"2 ❌", INTENT_UNCLEAR, ""},
    {"2 🚫", INTENT_UNCLEAR, ""},
    {"ok :(", INTENT_UNCLEAR, ""},
    {"stop؟", INTENT_UNCLEAR, ""},
    {"STOP 🛑", INTENT_STOP, ""},
    {"ok 👍🏾", INTENT_CONFIRM, ""},
    {"1 with code 653", INTENT_CONFIRM, "653"},
    {"2 to cancel", INTENT_CANCEL, ""},
    {"1 confirm", INTENT_CONFIRM, ""},
    {"yes please", INTENT_CONFIRM, ""},
    {"1 et le code 776", INTENT_CONFIRM, "776"},
    {"1 oui", INTENT_CONFIRM, ""},
    {"1 y la clave 637", INTENT_CONFIRM, "637"},
    {"1 na namba 987", INTENT_CONFIRM, "987"},
    {"2 (desmarcar) e a chave 345", INTENT_CANCEL, "345"},
    {"2 kufuta, na namba 345", INTENT_CANCEL, "345"},
    {"1 (ik kom) met code 345", INTENT_CONFIRM, "345"},
    {"2 to cancel, with code 345", INTENT_CANCEL, "345"},
    {"1 to cancel", INTENT_UNCLEAR, ""},
    {"2 to confirm", INTENT_UNCLEAR, ""},
    {"1 to confirm or 2 to cancel", INTENT_UNCLEAR, ""},
    {"ok cancel", INTENT_UNCLEAR, ""},
    {"cancel na", INTENT_UNCLEAR, ""},
    {"cancel na please", INTENT_UNCLEAR, ""},
    {"na cancel", INTENT_UNCLEAR, ""},
    {"2 not cancel", INTENT_UNCLEAR, ""},
    {"2 to 2", INTENT_UNCLEAR, ""},
    {"2 345 678", INTENT_UNCLEAR, ""},
    {"thanks", INTENT_UNCLEAR, ""},
    {"ለመሰረዝ 2 እና ኮድ 345", INTENT_CANCEL, "345"},
    {"पुष्टि गर्न १ र कोड ३४५", INTENT_CONFIRM, "345"},
    {"STOP please", INTENT_UNCLEAR, ""},
    {"2;", INTENT_UNCLEAR, ""},
    {"!2", INTENT_UNCLEAR, ""},
    {"2 != cancel", INTENT_UNCLEAR, ""},
    {"~cancel", INTENT_UNCLEAR, ""},
    {"<2", INTENT_UNCLEAR, ""},
    {"$2", INTENT_UNCLEAR, ""},
    {"2%", INTENT_UNCLEAR, ""},
    {"ok :'(", INTENT_UNCLEAR, ""},
    {"ok ):", INTENT_UNCLEAR, ""},
    {"ok -_-", INTENT_UNCLEAR, ""},
    {"ok ：（", INTENT_UNCLEAR, ""},
    {"cancel na 345", INTENT_UNCLEAR, ""},
    {"2 na cancel", INTENT_UNCLEAR, ""},
    {"si thibitisha", INTENT_UNCLEAR, ""},
    {"le 2", INTENT_UNCLEAR, ""},
    {"please om 2", INTENT_UNCLEAR, ""},
    {"to cancel", INTENT_UNCLEAR, ""},
    {"2nd", INTENT_UNCLEAR, ""},
    {"1 (oui): 345", INTENT_CONFIRM, "345"},
    {"oui ! merci", INTENT_CONFIRM, ""},
    {"1+345", INTENT_CONFIRM, "345"},
    {"ok asante", INTENT_CONFIRM, ""},
    {"Pour annuler, 2 et le code 345", INTENT_CANCEL, "345"},
    {"to confirm 1", INTENT_CONFIRM, ""},
    {"1yes", INTENT_CONFIRM, ""},
    {"1 with code345", INTENT_CONFIRM, "345"},
    {"2345 thanks", INTENT_CANCEL, "345"},
};

static void answers_are_read_as_patients_type_them(void **state)
{
    g_autoptr(GPtrArray) nobody = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(ANSWERS); i++) {
        Meaning meaning = reply_parse(ANSWERS[i].text, nobody);
        if (meaning.intent != ANSWERS[i].intent)
            g_error("\"%s\" gives %d", ANSWERS[i].text, meaning.intent);
        assert_string_equal(meaning.code.text, ANSWERS[i].code);
    }
}

static void an_invitation_keeps_a_reminder_to_one_segment(void **state)
{
    g_autoptr(Tenant) tenant = tenant_with("name=Example_County_Referral_Hospital");
    g_autoptr(Appointment) appointment = appointment_new(tenant, "a");
    const Message reminder = {.start = at("2027-09-29T06:00Z")};
    g_autofree char *text = compose_message(appointment, &reminder, true, reminder.start);
    assert_non_null(strstr(text, reply_code_of(&appointment->id).text));
    assert_int_equal(segments_count(text), 1);
}

static bool twilio_accepts(const char *url, const char *signature)
{
    g_autoptr(Provider) provider = provider_new("sms", "twilio", NULL);
    assert_true(settings_set(provider->settings, "auth_token", "12345", NULL));
    g_autoptr(GPtrArray) form = form_new();
    assert_true(form_parse(form,
                           "To=%2B18005551212&CallSid=CA1234567890ABCDE&Digits=1234"
                           "&Caller=%2B14158675309&From=%2B14158675309",
                           NULL));
    g_autoptr(GHashTable) headers = g_hash_table_new(g_str_hash, g_str_equal);
    g_hash_table_insert(headers, (char *)"x-twilio-signature", (char *)signature);
    const Incoming incoming = {
        .url = url, .request = &(WebRequest){.headers = headers}, .form = form};
    return provider->type->is_signed(provider, &incoming);
}

/* The vector is from the tests of Twilio's Python library. */
static void twilios_published_signature_passes(void **state)
{
    const char *url = "https://mycompany.com/myapp.php?foo=1&bar=2";
    assert_true(twilio_accepts(url, "RSOYDt4T1cUTdK1PDd93/VVr8B8="));
    assert_true(twilio_accepts(url, "kvajT1Ptam85bY51eRf/AJRuM3w="));
    assert_false(twilio_accepts("https://mycompany.com/myapp.php?foo=1&bar=3",
                                "RSOYDt4T1cUTdK1PDd93/VVr8B8="));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(answers_are_read_as_patients_type_them),
        cmocka_unit_test(an_invitation_keeps_a_reminder_to_one_segment),
        cmocka_unit_test(twilios_published_signature_passes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
