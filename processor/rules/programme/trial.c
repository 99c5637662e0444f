#include "processor/rules/programme/trial.h"

#include "common/base/text.h"

#include <inttypes.h>

#define MOST_WEIGHT 1000

static bool add_arm(Trial *trial, const char *text, GError **error)
{
    g_autofree char *lower = g_ascii_strdown(text, -1);
    g_auto(GStrv) parts = g_strsplit(lower, "=", 2);
    Arm *arm = &trial->arms[trial->arm_count];
    *arm = (Arm){.weight = 1};
    bool has_name = g_strlcpy(arm->programme, g_strstrip(parts[0]), sizeof arm->programme) <
                    sizeof arm->programme;
    if (!has_name ||
        (parts[1] != NULL && !g_ascii_string_to_signed(g_strstrip(g_strdelimit(parts[1], "%", ' ')),
                                                       10, 1, MOST_WEIGHT, &arm->weight, NULL)))
        return fail(error, ERROR_USAGE,
                    "write each arm as PROGRAMME=SHARE, with a share from 1 to %d", MOST_WEIGHT);
    for (int i = 0; i < trial->arm_count; i++)
        if (text_equal(trial->arms[i].programme, arm->programme))
            return fail(error, ERROR_USAGE, "%s is an arm twice", arm->programme);
    trial->arm_count++;
    return true;
}

bool trial_parse_arms(Trial *trial, const char *text, GError **error)
{
    g_autoptr(GPtrArray) arms = text_split_list(text);
    guint weighted = 0;
    trial->arm_count = 0;
    if (arms->len < 2 || arms->len > ARM_LIMIT)
        return fail(error, ERROR_USAGE, "a trial has 2 to %d arms, like art=50,art-short=50",
                    ARM_LIMIT);
    for (guint i = 0; i < arms->len; i++) {
        if (!add_arm(trial, arms->pdata[i], error))
            return false;
        weighted += strchr(arms->pdata[i], '=') != NULL;
    }
    return weighted == 0 || weighted == arms->len ||
           fail(error, ERROR_USAGE, "give every arm a share, or none");
}

char *trial_format_arms(const Trial *trial)
{
    GString *text = g_string_new(NULL);
    for (int i = 0; i < trial->arm_count; i++)
        g_string_append_printf(text, "%s%s=%" PRId64, i > 0 ? "," : "", trial->arms[i].programme,
                               trial->arms[i].weight);
    return g_string_free(text, FALSE);
}

int trial_arm_of(const Trial *trial, uint64_t hash)
{
    int64_t total = trial->arms[0].weight;
    for (int i = 1; i < trial->arm_count; i++)
        total += trial->arms[i].weight;
    int64_t place = (int64_t)(hash % (uint64_t)total);
    int arm = 0;
    while (place >= trial->arms[arm].weight)
        place -= trial->arms[arm++].weight;
    return arm;
}

bool trial_names_programme(const Trial *trial, const char *programme)
{
    for (int i = 0; i < trial->arm_count; i++)
        if (text_equal(trial->arms[i].programme, programme))
            return true;
    return text_equal(trial->programme, programme);
}
