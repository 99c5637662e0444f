#include "processor/rules/clinical/alert.h"

#include "common/base/text.h"
#include "processor/rules/replies/reply_parser.h"

#define LATE (15 * MINUTE)
#define LONGEST_PART 120
/* How long after its time the database's deadline steps in for the broker's. */
#define SWEEP_GRACE (3 * SECOND)
#define FIRST_BACKUP_RETRY (2 * SECOND)
#define LONGEST_BACKUP_RETRY MINUTE
#define BACKUP_GIVEN_UP DAY

const char *alert_state_name(AlertState state)
{
    static const char *const NAMES[] = {"open", "escalated", "acknowledged"};
    return NAMES[state];
}

const char *page_state_name(PageState state)
{
    static const char *const NAMES[] = {"none", "sending", "sent", "failed", "unknown"};
    return NAMES[state];
}

PagingAction alert_paging_action(const Alert *alert, Instant now)
{
    if (alert->state != ALERT_OPEN || alert->page == PAGE_FAILED || alert->page == PAGE_UNKNOWN)
        return PAGING_FINISH;
    return alert->page == PAGE_SENT && now >= alert->timeout_at ? PAGING_DEAD_LETTER : PAGING_KEEP;
}

static bool may_escalate(const Alert *alert, Instant now)
{
    if (alert->state != ALERT_OPEN || alert->page == PAGE_NONE)
        return false;
    if (alert->page == PAGE_SENDING)
        return now >= alert->attempt_ends_at;
    return alert->page != PAGE_SENT || now >= alert->timeout_at;
}

Escalation alert_escalation(const Alert *alert, Instant now)
{
    if (may_escalate(alert, now))
        return ESCALATION_BEGIN;
    if (alert->state == ALERT_OPEN)
        return ESCALATION_NOT_YET;
    if (alert->backup_page == PAGE_SENDING)
        return now < alert->attempt_ends_at ? ESCALATION_NOT_YET : ESCALATION_LOST;
    if (alert->backup_page == PAGE_FAILED && now - alert->escalated_at < BACKUP_GIVEN_UP)
        return ESCALATION_AGAIN;
    return ESCALATION_DONE;
}

Instant alert_next_escalation(const Alert *alert, bool was_to_backup, Instant now)
{
    if (!was_to_backup)
        return alert->page == PAGE_SENT ? alert->escalate_at + SWEEP_GRACE : now;
    if (alert->backup_page != PAGE_FAILED)
        return NEVER;
    return now + CLAMP(now - alert->escalated_at, FIRST_BACKUP_RETRY, LONGEST_BACKUP_RETRY);
}

static void append_part(GString *text, const char *before, const char *part)
{
    if (part == NULL)
        return;
    g_autofree char *one_line = text_printable(part);
    g_autofree char *fitted = text_shortened(one_line, LONGEST_PART);
    g_string_append_printf(text, "%s%s", before, fitted);
}

char *alert_text(const Tenant *tenant, const Alert *alert, const ClinicalEvent *event,
                 const char *link, Instant now)
{
    GString *text = g_string_new(alert->state == ALERT_ESCALATED ? "UNANSWERED critical result"
                                                                 : "Critical result");
    append_part(text, " at ", tenant_display_name(tenant));
    append_part(text, ", ", event->location);
    append_part(text, ", patient ",
                event->patient_identifier != NULL ? event->patient_identifier
                                                  : event->patient_name);
    append_part(text, ": ", event->result);
    Duration age = now - zone_resolve(tenant->zone, event->timestamp);
    if (age > LATE)
        g_string_append_printf(text, ". It is %s old", duration_describe(age).text);
    g_string_append_printf(text, ". Reply ACK %s", reply_code_of(&alert->id).text);
    if (link != NULL)
        g_string_append_printf(text, " or open %s", link);
    return g_string_free(text, FALSE);
}

Id alert_other_page_id(const Id *id)
{
    Id other = *id;
    g_strreverse(other.text);
    return other;
}
