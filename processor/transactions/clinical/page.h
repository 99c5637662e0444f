/*
 * One text to one member of staff, through the tenant's providers in turn. It waits for no queue,
 * rate, budget or quiet hour, and moves to the next provider only when it surely was not sent.
 */
#pragma once

#include "processor/providers/provider.h"
#include "processor/rules/clinical/alert.h"
#include "processor/rules/clinical/roster.h"
#include "processor/store/store.h"

typedef struct {
    Provider *provider;
    SendResult result;
    Instant started_at; /* NEVER if it was not needed */
} Leg;

typedef struct {
    ClinicalTask task;
    const char *public_url;
    StaffContact to;
    Outgoing outgoing;
    GArray *legs;
    Duration longest; /* that sending it can take */
    PageState state;
} Page;

/* Within a transaction. Takes ownership of the text. */
Page *page_new(Store *store, const ClinicalTask *task, const Id *id, StaffContact to, char *text,
               GError **error);
void page_free(Page *page);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Page, page_free)

/* Blocks, on any thread, and sets `state`. */
void page_send(Page *page);
/* Reports its attempts to their circuits. It locks those, so it comes before alerts. */
MUST_USE bool page_report(Store *store, const Page *page, GError **error);
/* Adds its attempts to the send records. */
MUST_USE bool page_record(Store *store, const Page *page, GError **error);
