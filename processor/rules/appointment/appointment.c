#include "processor/rules/appointment/appointment.h"

#include "common/protocol/status_group.h"
#include "common/protocol/site_command.h"
#include "common/base/text.h"

#include <string.h>

#define TOLERATED_CLOCK_LEAD (5 * MINUTE)

Id record_id(const char *tenant_id, const char *uuid)
{
    g_autofree char *identity = g_strconcat(tenant_id, " ", uuid, NULL);
    return digest_id(crypto_hash(identity, strlen(identity)));
}

Record *record_new(const Tenant *tenant, const char *uuid)
{
    Record *record = g_new0(Record, 1);
    record->id = record_id(tenant->id, uuid);
    record->tenant = tenant;
    record->uuid = g_strdup(uuid);
    record->messages = g_ptr_array_new_with_free_func(g_free);
    record->inherited = g_array_new(FALSE, FALSE, sizeof(Message));
    return record;
}

void record_free(Record *record)
{
    if (record == NULL)
        return;
    g_free(record->uuid);
    facts_clear(&record->facts);
    g_ptr_array_unref(record->messages);
    g_array_unref(record->inherited);
    g_free(record);
}

int64_t event_version(const Event *event, const Tenant *tenant, Instant arrived)
{
    if (event->sequence != 0)
        return event->sequence;
    Instant seen = zone_resolve(tenant->zone, event->timestamp);
    return seen > arrived + TOLERATED_CLOCK_LEAD ? arrived : MAX(seen, 1);
}

/* An older event still supplies the facts that every newer one left out. */
static void merge_facts(Record *record, const Event *event, int64_t precedence)
{
    FactSet stated = event_stated_facts(event);
    for (int fact = 0; fact < FACT_COUNT; fact++) {
        if ((stated >> fact & 1) == 0 || precedence < record->stated_by[fact])
            continue;
        facts_copy_one(&record->facts, &event->facts, fact);
        record->stated_by[fact] = precedence;
    }
}

EventEffect record_apply(Record *record, const Event *event, int64_t version, Instant now)
{
    int64_t precedence = event_precedence(event->type, version);
    record->changed = true;
    record->agent_sequence = MAX(record->agent_sequence, event->sequence);
    if (record->keeping != KEEPING_ALL && precedence <= record->precedence)
        return EVENT_OUTDATED;
    merge_facts(record, event, precedence);
    record->keeping = KEEPING_ALL;
    if (record->forgotten)
        facts_erase_personal(&record->facts);
    record_read_contact(record);
    if (precedence < record->precedence)
        return EVENT_OUTDATED;
    /* Staff who undo a cancellation overrule the patient's request for it. */
    if (record_last_event(record) == EVENT_CANCELLED && event->type != EVENT_CANCELLED &&
        standing_of(record->facts.status) != STANDING_CANCELLED)
        record->cancel_start = NEVER;
    record->precedence = precedence;
    record->heard_at = now;
    return EVENT_APPLIED;
}

void record_read_contact(Record *record)
{
    record->contact = contact_of(&record->facts, record->tenant->region.text);
}

void record_erase(Record *record)
{
    facts_erase_personal(&record->facts);
    record_read_contact(record);
    /* From here on, only an event newer than any so far can state a fact. */
    for (int fact = 0; fact < FACT_COUNT; fact++)
        record->stated_by[fact] = record->precedence + 1;
    record->keeping = MAX(record->keeping, KEEPING_SEND_RECORDS);
    record->changed = true;
}

EventType record_last_event(const Record *record)
{
    return event_type_of_precedence(record->precedence);
}

Instant record_start(const Record *record)
{
    return zone_resolve(record->tenant->zone, record->facts.start);
}

Instant record_last_needed(const Record *record)
{
    Instant start = record_start(record);
    Instant end = zone_resolve(record->tenant->zone, record->facts.end);
    Instant last = start != NEVER ? MAX(start, end) : record->heard_at;
    for (guint i = 0; i < record->messages->len; i++) {
        const Message *message = record->messages->pdata[i];
        last = MAX(last, message->attempted_at);
        if (message_is_waiting(message))
            last = MAX(last, message->expires_at);
    }
    return last;
}

int64_t record_tally_term(const Record *record)
{
    if (record->agent_sequence == 0 || record_last_event(record) == EVENT_VOIDED)
        return 0;
    if (record->facts.start.at == NEVER && standing_is_closed(standing_of(record->facts.status)))
        return 0;
    return tally_term(record->uuid, record->agent_sequence);
}

Message *record_find_message(const Record *record, const Id *id)
{
    for (guint i = 0; i < record->messages->len; i++) {
        Message *message = record->messages->pdata[i];
        if (text_equal(message->id.text, id->text))
            return message;
    }
    return NULL;
}

static const Message *later_told(const Message *known, const Message *other)
{
    if (other->kind == KIND_MISSED || other->kind == KIND_REPLY || !message_was_told(other))
        return known;
    return known == NULL || other->attempted_at >= known->attempted_at ? other : known;
}

const Message *record_last_told(const Record *record)
{
    const Message *last = NULL;
    for (guint i = 0; i < record->inherited->len; i++)
        last = later_told(last, &g_array_index(record->inherited, Message, i));
    for (guint i = 0; i < record->messages->len; i++)
        last = later_told(last, record->messages->pdata[i]);
    return last;
}
