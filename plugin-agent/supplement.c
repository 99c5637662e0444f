#include "plugin-agent/supplement.h"

/* The facts that are added together. */
enum {
    WITHOUT_VISITS = 1,
    WITHOUT_EXIT = 2,
    WITHOUT_MERGES = 4,
    WITHOUT_KIND_OR_WARD = 8,
    WITHOUT_RELATIVES = 16,
    WITHOUT_ASKED_TYPES = 32,
    WITHOUT_ALL = 63,
};

static int64_t fingerprint_without(Facts facts, int groups)
{
    if (groups & WITHOUT_VISITS) {
        facts.watched = false;
        facts.came_on = NEVER;
    }
    if (groups & WITHOUT_EXIT)
        facts.exited_on = NEVER;
    if (groups & WITHOUT_MERGES)
        facts.merged_uuids = NULL;
    if (groups & WITHOUT_KIND_OR_WARD) {
        facts.kind = NULL;
        facts.all_day = false;
        facts.video_link = NULL;
        facts.on_ward = false;
    }
    if (groups & WITHOUT_RELATIVES) {
        facts.guardian_phone = NULL;
        facts.child_age = NULL;
        facts.supporter_phone = NULL;
    }
    if (groups & WITHOUT_ASKED_TYPES)
        facts.came_for = NULL;
    return facts_fingerprint(&facts);
}

bool supplement_explains(const Facts *facts, int64_t fingerprint)
{
    for (int groups = 1; groups <= WITHOUT_ALL; groups++)
        if (fingerprint_without(*facts, groups) == fingerprint)
            return true;
    return false;
}
