#include "processor/transactions/clinical/page.h"

#include "common/base/text.h"
#include "processor/store/sending/attempts.h"
#include "processor/store/sending/send_limits.h"
#include "processor/store/tenant/catalogue.h"
#include "processor/transactions/sending/report_attempts.h"

#define LIFETIME (12 * HOUR)
#define ALLOWANCE (5 * SECOND)

static void leg_clear(void *leg)
{
    provider_unref(((Leg *)leg)->provider);
}

/* A provider whose circuit is open comes last, but is tried: it may be the only way there is. */
static void add_legs(Page *page, const GPtrArray *route, const SendLimits *limits, bool down)
{
    for (guint i = 0; i < route->len; i++) {
        const StoredProvider *stored = route->pdata[i];
        const Circuit *circuit = send_limits_circuit(limits, stored->name);
        if (circuit->paused || circuit_is_down(circuit) != down)
            continue;
        Leg leg = {.provider = provider_from_stored(stored, NULL)};
        if (leg.provider == NULL)
            continue;
        page->longest += leg.provider->timeout;
        g_array_append_val(page->legs, leg);
    }
}

Page *page_new(Store *store, const ClinicalTask *task, const Id *id, StaffContact to, char *text,
               GError **error)
{
    static const char *const KINDS[TASK_KIND_COUNT] = {
        [TASK_PAGE] = "page", [TASK_ESCALATE] = "escalation", [TASK_FINDING] = "finding"};
    g_autoptr(Page) page = g_new(Page, 1);
    *page = (Page){.task = *task,
                   .public_url = store->config->public_url,
                   .to = to,
                   .legs = g_array_new(FALSE, FALSE, sizeof(Leg)),
                   .longest = ALLOWANCE};
    g_array_set_clear_func(page->legs, leg_clear);
    page->outgoing = (Outgoing){
        .id = *id,
        .tenant_id = g_strdup(task->tenant_id),
        .kind = KINDS[task->kind],
        .subject = g_strdup(task->kind == TASK_FINDING ? "A safety finding" : "A critical result"),
        .text = text,
        .expires_at = instant_now() + LIFETIME,
    };

    const Tenant *tenant = catalogue_tenant(store, task->tenant_id, error);
    g_autoptr(SendLimits) limits = tenant != NULL ? send_limits_read_circuits(store, error) : NULL;
    if (limits == NULL || !attempts_last_undelivered(store, id, &page->outgoing.undelivered, error))
        return NULL;
    const Contact contact = roster_contact(&to);
    g_autoptr(GPtrArray) route = message_rules_route(&tenant->rules, &contact, NULL);
    add_legs(page, route, limits, false);
    add_legs(page, route, limits, true);
    return g_steal_pointer(&page);
}

void page_free(Page *page)
{
    if (page == NULL)
        return;
    outgoing_clear(&page->outgoing);
    g_array_unref(page->legs);
    g_free(page);
}

void page_send(Page *page)
{
    Outgoing *outgoing = &page->outgoing;
    const Contact contact = roster_contact(&page->to);
    page->state = PAGE_FAILED;
    for (guint i = 0; i < page->legs->len && page->state == PAGE_FAILED; i++) {
        Leg *leg = &g_array_index(page->legs, Leg, i);
        text_replace(&outgoing->to, channel_address(leg->provider->type->channel, &contact));
        g_free(outgoing->receipt_url);
        outgoing->receipt_url = provider_callback_url(leg->provider, page->public_url, "receipt");
        leg->started_at = instant_now();
        leg->result = provider_send_and_wait(leg->provider, outgoing);
        if (outcome_may_have_sent(leg->result.outcome))
            page->state = leg->result.outcome == OUTCOME_ACCEPTED ? PAGE_SENT : PAGE_UNKNOWN;
    }
}

bool page_report(Store *store, const Page *page, GError **error)
{
    const Contact contact = roster_contact(&page->to);
    g_autofree DirectAttempt *attempts = g_new(DirectAttempt, page->legs->len);
    guint count = 0;
    for (guint i = 0; i < page->legs->len; i++) {
        const Leg *leg = &g_array_index(page->legs, Leg, i);
        if (leg->started_at != NEVER)
            attempts[count++] =
                (DirectAttempt){.provider = leg->provider->name,
                                .to = channel_address(leg->provider->type->channel, &contact),
                                .began = leg->started_at,
                                .result = &leg->result};
    }
    return report_attempts(store, attempts, count, error);
}

bool page_record(Store *store, const Page *page, GError **error)
{
    for (guint i = 0; i < page->legs->len; i++) {
        const Leg *leg = &g_array_index(page->legs, Leg, i);
        const StaffAttempt attempt = {
            .id = &page->outgoing.id,
            .tenant_id = page->task.tenant_id,
            .provider = leg->provider->name,
            .started_at = leg->started_at,
            .segments = channel_segments(leg->provider->type->channel, page->outgoing.text),
            .price = &leg->provider->price,
            .result = &leg->result,
        };
        if (leg->started_at != NEVER && !attempts_add_for_staff(store, &attempt, error))
            return false;
    }
    return true;
}
