#include "processor/rules/message/kind.h"

#include "common/base/text.h"

static const KindTraits KINDS[KIND_COUNT] = {
    [KIND_REMINDER] = {"reminder", .tells = TELLS_TIME, .lasts_until_start = true},
    [KIND_CHANGED] = {"changed", .says_more = "more_booked", .tells = TELLS_TIME,
                      .lasts_until_start = true},
    [KIND_CANCELLED] = {"cancelled", .says_more = "more_cancelled", .tells = TELLS_IT_IS_OFF,
                        .lasts_until_start = true},
    [KIND_CONFIRMATION] = {"confirmation", .says_more = "more_booked", .tells = TELLS_TIME},
    [KIND_MISSED] = {"missed", .tells = TELLS_NOTHING},
    [KIND_REPLY] = {"reply", .tells = TELLS_NOTHING, .is_answer = true},
    [KIND_ANNOUNCEMENT] = {"announcement", .tells = TELLS_NOTHING, .is_free_text = true,
                           .goes_in_pause = true},
    [KIND_STAFF] = {"staff", .tells = TELLS_NOTHING, .is_answer = true, .is_free_text = true,
                    .goes_in_pause = true},
};

static const char *const TELLS[] = {
    [TELLS_TIME] = "come", [TELLS_IT_IS_OFF] = "off", [TELLS_DAY_IS_CLOSED] = "closed"};

const KindTraits *kind_traits(MessageKind kind)
{
    return &KINDS[kind];
}

const char *kind_name(MessageKind kind)
{
    return KINDS[kind].name;
}

int kind_from_name(const char *name)
{
    for (int kind = 0; kind < KIND_COUNT; kind++)
        if (text_alike(KINDS[kind].name, name))
            return kind;
    return -1;
}

const char *tells_name(Tells tells)
{
    return TELLS[tells];
}

Tells tells_from_name(const char *name)
{
    for (Tells tells = TELLS_TIME; tells < G_N_ELEMENTS(TELLS); tells++)
        if (text_equal(TELLS[tells], name))
            return tells;
    return TELLS_NOTHING;
}
