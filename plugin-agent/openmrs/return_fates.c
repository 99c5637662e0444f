#include "plugin-agent/openmrs/return_fates.h"

typedef struct {
    const FormDate *dates;
    size_t count;
} Forms;

static bool is_possible(const FormDate *date)
{
    return date->concept_id != 0 && date->due_on > date->written_on &&
           date->due_on - date->written_on <= FURTHEST_RETURN_DAYS;
}

/* The earliest possible date that a form gives for a concept, or for any if that is 0; or 0. */
static int64_t first_due_on(Forms forms, int64_t encounter, int64_t concept_id)
{
    int64_t first = 0;
    for (size_t i = 0; i < forms.count; i++) {
        const FormDate *date = &forms.dates[i];
        if (date->encounter == encounter && is_possible(date) &&
            (concept_id == 0 || date->concept_id == concept_id) &&
            (first == 0 || date->due_on < first))
            first = date->due_on;
    }
    return first;
}

/* A pharmacy form may give a date for each drug. The patient must be back by the earliest. */
static bool counts(Forms forms, const FormDate *date)
{
    return is_possible(date) &&
           date->due_on == first_due_on(forms, date->encounter, date->concept_id);
}

/*
 * A form that gives only another concept's date, such as a refill's, leaves this one alone. So does
 * a form of the same day with no date, which is more of the same visit.
 */
static bool replaces(Forms forms, const FormDate *later, const FormDate *date)
{
    if (later->kind != date->kind || later->encounter == date->encounter ||
        later->written_on >= date->due_on)
        return false;
    return first_due_on(forms, later->encounter, date->concept_id) != 0 ||
           (later->written_on > date->written_on && first_due_on(forms, later->encounter, 0) == 0);
}

/* The day of the form that replaced the date at this index before it fell due, or 0. */
static int64_t replaced_on(Forms forms, size_t index)
{
    for (size_t i = index + 1; i < forms.count; i++)
        if (replaces(forms, &forms.dates[i], &forms.dates[index]))
            return forms.dates[i].written_on;
    return 0;
}

static bool is_same_visit(Forms forms, const FormDate *one, const FormDate *other)
{
    return other->kind == one->kind && other->due_on == one->due_on && counts(forms, other);
}

/* The first form that names a day stands for all that do, so that the visit keeps its uuid. */
static void decide(Forms forms, size_t index, FormDate *date)
{
    date->fate = FATE_NO_VISIT;
    if (!counts(forms, date))
        return;
    int64_t kept_on = 0;
    for (size_t i = 0; i < forms.count; i++) {
        if (!is_same_visit(forms, date, &forms.dates[i]))
            continue;
        if (i < index)
            return;
        int64_t day = replaced_on(forms, i);
        if (day == 0) {
            date->fate = FATE_STANDS;
            return;
        }
        kept_on = MAX(kept_on, day);
    }
    if (kept_on > date->written_on) {
        date->fate = FATE_KEPT_EARLY;
        date->kept_on = kept_on;
    }
}

static int64_t corrected_by(Forms forms, size_t index)
{
    const FormDate *date = &forms.dates[index];
    for (size_t i = index; i-- > 0;) {
        const FormDate *earlier = &forms.dates[i];
        if (earlier->written_on == date->written_on && earlier->concept_id == date->concept_id &&
            earlier->fate == FATE_NO_VISIT && counts(forms, earlier) &&
            replaces(forms, date, earlier))
            return earlier->encounter;
    }
    return 0;
}

void return_fates_decide(FormDate *dates, size_t count)
{
    const Forms forms = {dates, count};
    for (size_t i = 0; i < count; i++) {
        decide(forms, i, &dates[i]);
        dates[i].corrects = dates[i].fate != FATE_NO_VISIT ? corrected_by(forms, i) : 0;
    }
}
