/* A critical result, and how far paging for it has got. */
#pragma once

#include "processor/rules/tenant/tenant.h"

/* Stored by number. */
typedef enum {
    ALERT_OPEN = 0,
    ALERT_ESCALATED = 1,
    ALERT_ACKNOWLEDGED = 2,
} AlertState;

/* Stored by number. */
typedef enum {
    PAGE_NONE = 0,
    PAGE_SENDING = 1,
    PAGE_SENT = 2,
    PAGE_FAILED = 3,
    PAGE_UNKNOWN = 4,
} PageState;

typedef struct {
    Id id;
    AlertState state;
    PageState page;
    PageState backup_page;
    Instant timeout_at;      /* when the wait for the attending's answer ends */
    Instant escalate_at;     /* by when the broker should have brought it to escalation */
    Instant attempt_ends_at; /* by when a page that is being sent has an outcome, unless its process
                             died */
    Instant escalated_at;
    int64_t attending_key; /* the keyed hashes of the phones that were paged */
    int64_t backup_key;
} Alert;

const char *alert_state_name(AlertState state);
const char *page_state_name(PageState state);

/* What becomes of its message on the paging queue. */
typedef enum {
    PAGING_KEEP,
    PAGING_FINISH,
    PAGING_DEAD_LETTER,
} PagingAction;

PagingAction alert_paging_action(const Alert *alert, Instant now);

typedef enum {
    ESCALATION_NOT_YET,
    ESCALATION_BEGIN,
    ESCALATION_AGAIN, /* the backup's page surely failed */
    ESCALATION_LOST,  /* whoever was sending it has died */
    ESCALATION_DONE,
} Escalation;

/* A message can reach the escalation queue early or twice, so that alone decides nothing. */
Escalation alert_escalation(const Alert *alert, Instant now);
/* When to look at its escalation again, once a page has ended. NEVER if there is no need. */
Instant alert_next_escalation(const Alert *alert, bool was_to_backup, Instant now);

/* `link` may be NULL. */
char *alert_text(const Tenant *tenant, const Alert *alert, const ClinicalEvent *event,
                 const char *link, Instant now);

/* The attending's page has the alert's id. This gives the backup's from that, and that from the
 * backup's. */
Id alert_other_page_id(const Id *id);
