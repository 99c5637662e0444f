#include "common/protocol/facts.h"

#include "common/base/text.h"
#include "common/crypto/crypto.h"

#include <stddef.h>
#include <string.h>

typedef enum {
    FACT_TEXT,
    FACT_TIME,
    FACT_ANSWER,
    FACT_DAY,
    FACT_FLAG,
    FACT_PATIENT_STATE,
    FACT_UUIDS,
    FACT_ENCOUNTERS,
} FactKind;

static const struct {
    const char *name;
    size_t offset;
    FactKind kind;
    bool personal;
} FACTS[FACT_COUNT] = {
    {"patientUuid", offsetof(Facts, patient_uuid), FACT_TEXT, true},
    {"patientName", offsetof(Facts, patient_name), FACT_TEXT, true},
    {"phoneNumber", offsetof(Facts, phone), FACT_TEXT, true},
    {"startDateTime", offsetof(Facts, start), FACT_TIME, false},
    {"endDateTime", offsetof(Facts, end), FACT_TIME, false},
    {"serviceName", offsetof(Facts, service), FACT_TEXT, true},
    {"status", offsetof(Facts, status), FACT_TEXT, false},
    {"replacesUuid", offsetof(Facts, replaces_uuid), FACT_TEXT, false},
    {"patientIdentifier", offsetof(Facts, patient_identifier), FACT_TEXT, true},
    {"locationName", offsetof(Facts, location), FACT_TEXT, true},
    {"instructions", offsetof(Facts, instructions), FACT_TEXT, true},
    {"alternatePhoneNumber", offsetof(Facts, alternate_phone), FACT_TEXT, true},
    {"email", offsetof(Facts, email), FACT_TEXT, true},
    {"language", offsetof(Facts, language), FACT_TEXT, true},
    {"consent", offsetof(Facts, consent), FACT_ANSWER, false},
    {"patientState", offsetof(Facts, patient_state), FACT_PATIENT_STATE, false},
    {"serviceUuid", offsetof(Facts, service_uuid), FACT_TEXT, true},
    {"visitsWatched", offsetof(Facts, watched), FACT_FLAG, false},
    {"cameOn", offsetof(Facts, came_on), FACT_DAY, true},
    {"exitedOn", offsetof(Facts, exited_on), FACT_DAY, true},
    {"callOnly", offsetof(Facts, call_only), FACT_ANSWER, true},
    {"preferredChannel", offsetof(Facts, channel), FACT_TEXT, true},
    {"mergedPatientUuids", offsetof(Facts, merged_uuids), FACT_UUIDS, true},
    {"appointmentKind", offsetof(Facts, kind), FACT_TEXT, false},
    {"allDay", offsetof(Facts, all_day), FACT_FLAG, false},
    {"videoLink", offsetof(Facts, video_link), FACT_TEXT, true},
    {"bookedOn", offsetof(Facts, booked_on), FACT_DAY, false},
    {"cameFor", offsetof(Facts, came_for), FACT_ENCOUNTERS, true},
    {"onWard", offsetof(Facts, on_ward), FACT_FLAG, true},
    {"timeInDoubt", offsetof(Facts, time_in_doubt), FACT_FLAG, false},
    {"guardianPhone", offsetof(Facts, guardian_phone), FACT_TEXT, true},
    {"childAge", offsetof(Facts, child_age), FACT_TEXT, true},
    {"supporterPhone", offsetof(Facts, supporter_phone), FACT_TEXT, true},
};

#define FACTS_OF_RELEASE_1 16
/* A fingerprint names each fact after these, so that two flags cannot be taken for each other. */
#define UNNAMED_FACTS 23
/* An item of `came_for` is a day or this, then a space, then the encounter type. */
#define NO_DAY "none"

static const char *const PATIENT_STATES[] = {NULL, "active", "deceased", "voided"};

static void *member(Facts *facts, int fact)
{
    return (char *)facts + FACTS[fact].offset;
}

static const void *const_member(const Facts *facts, int fact)
{
    return (const char *)facts + FACTS[fact].offset;
}

/* A time is spelled into `spelling`, which the value then borrows. */
static Value value_of(const Facts *facts, int fact, TimeText *spelling)
{
    const WrittenTime *time = NULL;
    const Answer *answer = NULL;
    Instant day = NEVER;
    switch (FACTS[fact].kind) {
    case FACT_TEXT:
        return as_text(*(char *const *)const_member(facts, fact));
    case FACT_UUIDS:
    case FACT_ENCOUNTERS:
        return as_texts(*(GPtrArray *const *)const_member(facts, fact));
    case FACT_TIME:
        time = const_member(facts, fact);
        *spelling = written_time_format(*time);
        return as_text(time->at != NEVER ? spelling->text : NULL);
    case FACT_DAY:
        day = *(const Instant *)const_member(facts, fact);
        *spelling = day_format(day);
        return as_text(day != NEVER ? spelling->text : NULL);
    case FACT_FLAG:
        return *(const bool *)const_member(facts, fact) ? as_bool(true) : as_text(NULL);
    case FACT_ANSWER:
        answer = const_member(facts, fact);
        return *answer != ANSWER_UNSTATED ? as_bool(*answer == ANSWER_YES) : as_text(NULL);
    default:
        return as_text(PATIENT_STATES[facts->patient_state]);
    }
}

const char *fact_name(int fact)
{
    return FACTS[fact].name;
}

FactSet facts_present(const Facts *facts)
{
    FactSet present = 0;
    TimeText spelling;
    for (int fact = 0; fact < FACT_COUNT; fact++)
        if (value_of(facts, fact, &spelling).kind != VALUE_NULL)
            present |= (FactSet)1 << fact;
    return present;
}

bool facts_have_record(const Facts *facts, const char *patient_uuid)
{
    return patient_uuid != NULL && (text_equal(facts->patient_uuid, patient_uuid) ||
                                    (facts->merged_uuids != NULL &&
                                     g_ptr_array_find_with_equal_func(
                                         facts->merged_uuids, patient_uuid, g_str_equal, NULL)));
}

bool facts_kind_is(const Facts *facts, const char *kind)
{
    return facts->kind != NULL && g_ascii_strcasecmp(facts->kind, kind) == 0;
}

/* Gives the item's encounter type, or NULL if the item is malformed. */
static const char *split_came_for(const char *item, Instant *day)
{
    const char *space = strchr(item, ' ');
    if (space == NULL)
        return NULL;
    g_autofree char *word = g_strndup(item, (size_t)(space - item));
    g_autofree char *midnight = g_strconcat(word, "T00:00:00Z", NULL);
    WrittenTime time = {0};
    bool is_whole = text_equal(word, NO_DAY) || written_time_parse(midnight, &time, NULL);
    *day = time.at;
    return is_whole ? space + 1 : NULL;
}

bool facts_came_for(const Facts *facts, const char *encounter_type, Instant *day)
{
    for (guint i = 0; facts->came_for != NULL && i < facts->came_for->len; i++)
        if (text_alike(split_came_for(facts->came_for->pdata[i], day), encounter_type))
            return true;
    *day = NEVER;
    return false;
}

bool facts_lack_a_kind_of_visit(const Facts *facts)
{
    for (guint i = 0; facts->came_for != NULL && i < facts->came_for->len; i++)
        if (g_str_has_prefix(facts->came_for->pdata[i], NO_DAY))
            return true;
    return false;
}

void facts_add_came_for(Facts *facts, const char *encounter_type, Instant day)
{
    if (facts->came_for == NULL)
        facts->came_for = g_ptr_array_new_with_free_func(g_free);
    TimeText spelling = day_format(day);
    g_ptr_array_add(facts->came_for,
                    g_strconcat(day != NEVER ? spelling.text : NO_DAY, " ", encounter_type, NULL));
}

int facts_child_age(const Facts *facts)
{
    int64_t age = -1;
    if (facts->child_age != NULL)
        g_ascii_string_to_signed(facts->child_age, 10, 0, ADULT_AGE - 1, &age, NULL);
    return (int)age;
}

/* A list is never changed once it is a fact, so copies share it. */
static void replace_list(GPtrArray **slot, GPtrArray *list)
{
    GPtrArray *old = *slot;
    *slot = list != NULL && list->len > 0 ? g_ptr_array_ref(list) : NULL;
    if (old != NULL)
        g_ptr_array_unref(old);
}

void facts_copy_one(Facts *to, const Facts *from, int fact)
{
    switch (FACTS[fact].kind) {
    case FACT_TEXT:
        text_replace(member(to, fact), *(char *const *)const_member(from, fact));
        break;
    case FACT_TIME:
        memcpy(member(to, fact), const_member(from, fact), sizeof(WrittenTime));
        break;
    case FACT_DAY:
        memcpy(member(to, fact), const_member(from, fact), sizeof(Instant));
        break;
    case FACT_FLAG:
        memcpy(member(to, fact), const_member(from, fact), sizeof(bool));
        break;
    case FACT_ANSWER:
        memcpy(member(to, fact), const_member(from, fact), sizeof(Answer));
        break;
    case FACT_PATIENT_STATE:
        to->patient_state = from->patient_state;
        break;
    case FACT_UUIDS:
    case FACT_ENCOUNTERS:
        replace_list(member(to, fact), *(GPtrArray *const *)const_member(from, fact));
        break;
    }
}

static bool read_answer(const Json *object, const char *name, Answer *answer, GError **error)
{
    bool given = false;
    if (!json_read_bool(object, name, &given, error))
        return false;
    if (json_has(object, name))
        *answer = given ? ANSWER_YES : ANSWER_NO;
    return true;
}

static bool read_patient_state(Facts *facts, const Json *object, const char *name, GError **error)
{
    g_autofree char *word = NULL;
    if (!json_read_text(object, name, &word, error))
        return false;
    int state = word != NULL ? text_index(PATIENT_STATES, G_N_ELEMENTS(PATIENT_STATES), word) : 0;
    if (state < 0)
        return fail(error, ERROR_INVALID, "%s: must be active, deceased or voided", name);
    facts->patient_state = (PatientState)state;
    return true;
}

static bool read_uuids(const Json *object, const char *name, GPtrArray **uuids, GError **error)
{
    if (!json_has(object, name))
        return true;
    g_autoptr(GPtrArray) list = g_ptr_array_new_with_free_func(g_free);
    if (!json_read_texts(object, name, MERGED_LIMIT, list, error))
        return false;
    for (guint i = 0; i < list->len; i++)
        if (!uuid_check(name, text_or_null(g_strstrip(list->pdata[i])), error))
            return false;
    replace_list(uuids, list);
    return true;
}

static bool read_came_for(Facts *facts, const Json *object, const char *name, GError **error)
{
    g_autoptr(GPtrArray) list = g_ptr_array_new_with_free_func(g_free);
    if (json_has(object, name) && !json_read_texts(object, name, ENCOUNTER_TYPE_LIMIT, list, error))
        return false;
    Instant day = NEVER;
    for (guint i = 0; i < list->len; i++)
        if (split_came_for(list->pdata[i], &day) == NULL)
            return fail(error, ERROR_INVALID, "%s: write each like \"2027-03-10 HIV Consultation\"",
                        name);
    replace_list(&facts->came_for, list);
    return true;
}

static bool read_fact(Facts *facts, const Json *object, int fact, GError **error)
{
    const char *name = FACTS[fact].name;
    switch (FACTS[fact].kind) {
    case FACT_TEXT:
        return json_read_text(object, name, member(facts, fact), error);
    case FACT_TIME:
        return json_read_time(object, name, member(facts, fact), error);
    case FACT_DAY:
        return json_read_day(object, name, member(facts, fact), error);
    case FACT_FLAG:
        return json_read_bool(object, name, member(facts, fact), error);
    case FACT_ANSWER:
        return read_answer(object, name, member(facts, fact), error);
    case FACT_UUIDS:
        return read_uuids(object, name, member(facts, fact), error);
    case FACT_ENCOUNTERS:
        return read_came_for(facts, object, name, error);
    default:
        return read_patient_state(facts, object, name, error);
    }
}

bool facts_from_json(Facts *facts, const Json *object, GError **error)
{
    for (int fact = 0; fact < FACT_COUNT; fact++)
        if (!read_fact(facts, object, fact, error))
            return false;
    if (facts->status != NULL && g_utf8_strlen(facts->status, -1) > STATUS_LIMIT)
        return fail(error, ERROR_INVALID, "status: longer than %d characters", STATUS_LIMIT);
    if (facts->child_age != NULL && facts_child_age(facts) < 0)
        return fail(error, ERROR_INVALID, "childAge: must be 0 to %d", ADULT_AGE - 1);
    return facts->replaces_uuid == NULL || uuid_check("replacesUuid", facts->replaces_uuid, error);
}

void facts_to_json(const Facts *facts, Json *object)
{
    TimeText spelling;
    for (int fact = 0; fact < FACT_COUNT; fact++)
        json_put_present(object, FACTS[fact].name, value_of(facts, fact, &spelling));
}

int64_t facts_fingerprint(const Facts *facts)
{
    /* A booking's own day never changes, and is not worth sending every appointment again for. */
    Facts changing = *facts;
    changing.booked_on = NEVER;
    g_autoptr(GString) all = g_string_sized_new(512);
    TimeText spelling;
    for (int fact = 0; fact < FACT_COUNT; fact++) {
        Value value = value_of(&changing, fact, &spelling);
        if (value.kind == VALUE_NULL && fact >= FACTS_OF_RELEASE_1)
            continue;
        if (fact >= UNNAMED_FACTS)
            g_string_append(all, FACTS[fact].name);
        if (value.kind == VALUE_TEXT)
            g_string_append(all, value.text);
        if (value.kind == VALUE_BOOL)
            g_string_append_c(all, value.number ? 'y' : 'n');
        for (guint i = 0; value.kind == VALUE_TEXTS && i < value.texts->len; i++)
            g_string_append_printf(all, "\n%s", (const char *)value.texts->pdata[i]);
        g_string_append_c(all, '\0');
    }
    return digest_number(crypto_hash(all->str, all->len));
}

void facts_erase_personal(Facts *facts)
{
    const Facts none = {0};
    for (int fact = 0; fact < FACT_COUNT; fact++)
        if (FACTS[fact].personal)
            facts_copy_one(facts, &none, fact);
}

void facts_clear(Facts *facts)
{
    const Facts none = {0};
    for (int fact = 0; fact < FACT_COUNT; fact++)
        facts_copy_one(facts, &none, fact);
}

bool uuid_check(const char *name, const char *uuid, GError **error)
{
    if (uuid == NULL)
        return fail(error, ERROR_INVALID, "%s: is missing", name);
    if (g_utf8_strlen(uuid, -1) > UUID_LIMIT)
        return fail(error, ERROR_INVALID, "%s: longer than %d characters", name, UUID_LIMIT);
    for (const char *at = uuid; *at != '\0'; at++)
        if (g_ascii_iscntrl(*at))
            return fail(error, ERROR_INVALID, "%s: holds a control character", name);
    return true;
}
