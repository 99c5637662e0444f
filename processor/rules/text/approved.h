/*
 * Texts that a channel must approve beforehand, so that only their parameters are sent. A parameter
 * is a {placeholder} with any [parts in brackets] that follow it at once.
 */
#pragma once

#include "common/config/settings.h"
#include "processor/rules/message/kind.h"

/* The longest that Meta allows. Unless it is set, a message is tried for 30 days. */
#define APPROVED_LIFETIME (12 * HOUR)

typedef struct {
    char *language; /* the channel's code, such as en or pt_BR */
    MessageKind kind;
    char *name;
    char **pieces; /* fixed words at the even places, and parameters between them */
} ApprovedText;

/* One of them, filled in. It owns its text. */
typedef struct {
    char *name;
    char *language;
    GPtrArray *parameters;
    bool has_buttons; /* to confirm, and to cancel */
    char *text;       /* as the patient will read it */
} FilledText;

SettingParser setting_approved_texts; /* GPtrArray * of ApprovedTexts */

/* In the language that `said` names, or NULL. */
const ApprovedText *approved_find(const GPtrArray *texts, const char *said, MessageKind kind);
/* With {{1}}, {{2}} and so on for its parameters. */
char *approved_text_to_submit(const ApprovedText *approved);

typedef char *ParameterFiller(const char *parameter, const void *context);
/* NULL if a parameter comes out empty, which the channel would refuse. */
FilledText *approved_fill(const ApprovedText *approved, ParameterFiller *fill, const void *context);
/* With made-up values. */
FilledText *approved_example(const ApprovedText *approved);
void filled_text_free(FilledText *filled);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FilledText, filled_text_free)
