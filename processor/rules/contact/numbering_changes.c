#include "processor/rules/contact/numbering_changes.h"

#include "common/base/embedded.h"
#include "common/base/text.h"

#include <string.h>

#define LONGEST_NUMBER 15
#define ANY_DIGIT 0x3FFU
#define MOST_REWRITES 8
#define MOST_SPELLINGS 16

extern const EmbeddedFile NUMBERING_FILES[];

/* For each place, a bit for each digit that may stand there. */
typedef struct {
    unsigned places[LONGEST_NUMBER];
    size_t length;
} Pattern;

typedef enum {
    CHANGE_MOBILE,
    CHANGE_LANDLINE,
    CHANGE_RETIRED,
    CHANGE_REWRITE,
} ChangeKind;

typedef struct {
    ChangeKind kind;
    Pattern numbers;
    Pattern rewritten;
} Change;

/* The operator's come first, and so overrule the shipped ones. */
static GArray *in_force;
static char *digest;

static bool is_open(unsigned place)
{
    return (place & (place - 1)) != 0;
}

/* Leaves *at on the place's last character. */
static unsigned read_place(const char **at)
{
    if (**at != '[')
        return g_ascii_isdigit(**at) ? 1U << (**at - '0') : ANY_DIGIT;
    unsigned place = 0;
    for ((*at)++; **at != ']'; (*at)++) {
        int first = **at - '0';
        *at += (*at)[1] == '-' ? 2 : 0;
        if (**at - '0' < first)
            return 0;
        for (int digit = first; digit <= **at - '0'; digit++)
            place |= 1U << digit;
    }
    return place;
}

static bool read_pattern(const char *text, Pattern *pattern, GError **error)
{
    if (!g_regex_match_simple("^\\+[1-9]([0-9xX]|\\[([0-9](-[0-9])?)+\\]){6,14}$", text, 0, 0))
        return fail(error, ERROR_INVALID, "write + and 7 to 15 places, such as +25411[0-5]xxxxxx");
    for (const char *at = text + 1; *at != '\0'; at++) {
        unsigned place = read_place(&at);
        if (place == 0)
            return fail(error, ERROR_INVALID, "write a range's lower digit first, such as [6-9]");
        pattern->places[pattern->length++] = place;
    }
    return true;
}

static Pattern open_places(const Pattern *pattern)
{
    Pattern open = {0};
    for (size_t i = 0; i < pattern->length; i++)
        if (is_open(pattern->places[i]))
            open.places[open.length++] = pattern->places[i];
    return open;
}

/* Stored numbers are hashes, so a rewrite must also work backwards for them to be found. */
static bool check_reversible(const Change *change, GError **error)
{
    Pattern before = open_places(&change->numbers);
    Pattern after = open_places(&change->rewritten);
    return memcmp(before.places, after.places, sizeof before.places) == 0 ||
           fail(error, ERROR_INVALID, "give both sides the same x and [ ] places, in one order");
}

static bool read_change(const char *line, Change *change, GError **error)
{
    static const char *const KINDS[] = {"mobile", "landline", "retired", "rewrite"};
    g_auto(GStrv) words = g_regex_split_simple("\\s+", line, 0, 0);
    int kind = text_index(KINDS, G_N_ELEMENTS(KINDS), words[0]);
    if (kind < 0 || g_strv_length(words) != (kind == CHANGE_REWRITE ? 3U : 2U))
        return fail(error, ERROR_INVALID,
                    "write mobile, landline or retired and NUMBERS, or rewrite OLD NEW");
    change->kind = (ChangeKind)kind;
    if (!read_pattern(words[1], &change->numbers, error))
        return false;
    return kind != CHANGE_REWRITE ||
           (read_pattern(words[2], &change->rewritten, error) && check_reversible(change, error));
}

/* Whether some number that one gives would be rewritten by the other. */
static bool feeds(const Change *one, const Change *other)
{
    bool overlap = one->kind == CHANGE_REWRITE && other->kind == CHANGE_REWRITE &&
                   one->rewritten.length == other->numbers.length;
    for (size_t i = 0; overlap && i < one->rewritten.length; i++)
        overlap = (one->rewritten.places[i] & other->numbers.places[i]) != 0;
    return overlap;
}

static bool read_changes(const char *text, GArray *changes, GError **error)
{
    g_autofree char *valid = g_utf8_make_valid(text_skip_bom(text), -1);
    g_auto(GStrv) lines = g_strsplit(valid, "\n", -1);
    for (guint i = 0; lines[i] != NULL; i++) {
        lines[i][strcspn(lines[i], "#")] = '\0';
        if (*g_strstrip(lines[i]) == '\0')
            continue;
        Change change = {0};
        if (!read_change(lines[i], &change, error))
            return fail_within(error, "line %u: ", i + 1);
        g_array_append_val(changes, change);
    }
    return true;
}

/* In a circle, no spelling would be today's. */
static bool check_rewrites_end(const GArray *changes, GError **error)
{
    g_autofree int *steps = g_new0(int, changes->len);
    const Change *all = (const Change *)(void *)changes->data;
    for (bool grew = true; grew;) {
        grew = false;
        for (guint i = 0; i < changes->len; i++) {
            for (guint j = 0; j < changes->len; j++) {
                if (steps[j] > steps[i] || !feeds(&all[i], &all[j]))
                    continue;
                steps[j] = steps[i] + 1;
                grew = true;
                if (steps[j] >= MOST_REWRITES)
                    return fail(error, ERROR_INVALID,
                                "rewrites go in a circle, or over %d deep; remove one",
                                MOST_REWRITES);
            }
        }
    }
    return true;
}

bool numbering_changes_set(const char *text, GError **error)
{
    g_autoptr(GArray) changes = g_array_new(FALSE, FALSE, sizeof(Change));
    if (!read_changes(text, changes, error) ||
        !read_changes(embedded_text(NUMBERING_FILES, "numbering.txt"), changes, error) ||
        !check_rewrites_end(changes, error))
        return false;
    g_clear_pointer(&in_force, g_array_unref);
    in_force = g_steal_pointer(&changes);
    g_free(digest);
    digest = *text != '\0' ? g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1) : NULL;
    return true;
}

const char *numbering_changes_digest(void)
{
    return digest != NULL ? digest : "";
}

static void *use_shipped(void *unused)
{
    if (in_force == NULL && !numbering_changes_set("", NULL))
        g_error("the shipped numbering file cannot be read");
    return unused;
}

/* NULL after the last. */
static const Change *change_at(guint index)
{
    static GOnce once = G_ONCE_INIT;
    g_once(&once, use_shipped, NULL);
    return index < in_force->len ? &g_array_index(in_force, Change, index) : NULL;
}

static bool matches(const Pattern *pattern, const char *e164)
{
    bool fits = *e164 == '+' && strlen(e164) == pattern->length + 1;
    for (size_t i = 0; fits && i < pattern->length; i++)
        fits = g_ascii_isdigit(e164[i + 1]) && (pattern->places[i] >> (e164[i + 1] - '0') & 1) != 0;
    return fits;
}

/* The digits in the open places of one pattern move to those of the other. */
static Phone respell(const char *e164, const Pattern *from, const Pattern *to)
{
    Phone phone = {.text = "+"};
    size_t source = 0;
    for (size_t i = 0; i < to->length; i++) {
        if (!is_open(to->places[i])) {
            phone.text[i + 1] = (char)('0' + g_bit_nth_lsf(to->places[i], -1));
            continue;
        }
        while (!is_open(from->places[source]))
            source++;
        source++;
        phone.text[i + 1] = e164[source];
    }
    return phone;
}

static const Change *first_match(const char *e164, bool is_rewrite)
{
    const Change *change = NULL;
    for (guint i = 0; (change = change_at(i)) != NULL; i++)
        if ((change->kind == CHANGE_REWRITE) == is_rewrite && matches(&change->numbers, e164))
            break;
    return change;
}

Phone numbering_changes_rewrite(const char *e164)
{
    Phone phone = {0};
    g_strlcpy(phone.text, e164 != NULL ? e164 : "", sizeof phone.text);
    const Change *change = NULL;
    while ((change = first_match(phone.text, true)) != NULL)
        phone = respell(phone.text, &change->numbers, &change->rewritten);
    return phone;
}

bool numbering_changes_classify(Phone *phone)
{
    const Change *change = first_match(phone->text, false);
    if (change == NULL)
        return false;
    phone->is_valid = true;
    phone->is_landline = change->kind == CHANGE_LANDLINE;
    if (change->kind == CHANGE_RETIRED)
        *phone = (Phone){0};
    return true;
}

GPtrArray *numbering_changes_spellings(const char *e164)
{
    GPtrArray *spellings = g_ptr_array_new_with_free_func(g_free);
    const Phone today = numbering_changes_rewrite(e164);
    g_ptr_array_add(spellings, g_strdup(today.text));
    for (guint i = 0; i < spellings->len; i++) {
        const Change *change = NULL;
        for (guint j = 0; (change = change_at(j)) != NULL && spellings->len < MOST_SPELLINGS; j++) {
            if (change->kind != CHANGE_REWRITE || !matches(&change->rewritten, spellings->pdata[i]))
                continue;
            Phone earlier = respell(spellings->pdata[i], &change->rewritten, &change->numbers);
            if (first_match(earlier.text, true) == change)
                g_ptr_array_add(spellings, g_strdup(earlier.text));
        }
    }
    return spellings;
}
