/* What an operator should know of a tenant's texts, though none of it stops them being sent. */
#pragma once

#include "processor/rules/appointment/appointment.h"

/* What a tenant's first provider does to a text. */
typedef struct {
    bool counts_segments;
    bool takes_replies;
    bool drop_accents;
} TextRoute;

/* A tenant's texts under its own rules or a programme's. */
typedef struct {
    const Tenant *tenant;
    const MessageRules *rules;
    TextRoute route;
} Texts;

/* Its text, were it about tomorrow at 09:00, with example values. */
char *text_review_example(Texts texts, const char *language, Message message, Instant now);
/* Sentences on texts that cost extra segments, or that a language lacks. */
GPtrArray *text_review_notes(Texts texts, Instant now);
/* NULL unless it writes Bikram Sambat dates, and the table ends within four months. */
char *text_review_calendar(const Tenant *tenant, Instant now);
