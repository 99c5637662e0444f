#include "processor/rules/appointment/appointment.h"

#include "common/base/text.h"
#include "common/protocol/heartbeat.h"
#include "common/protocol/status_group.h"
#include "processor/rules/appointment/booking.h"
#include "processor/rules/appointment/guardian.h"
#include "processor/rules/appointment/told.h"
#include "processor/rules/attendance/follow_up.h"
#include "processor/rules/attendance/missing.h"
#include "processor/rules/patient/noted.h"

#include <string.h>

#define TOLERATED_CLOCK_LEAD (5 * MINUTE)

Id appointment_id_of(const char *tenant_id, const char *uuid)
{
    g_autofree char *identity = g_strconcat(tenant_id, " ", uuid, NULL);
    return digest_id(crypto_hash(identity, strlen(identity)));
}

Appointment *appointment_new(const Tenant *tenant, const char *uuid)
{
    Appointment *appointment = g_new0(Appointment, 1);
    appointment->id = appointment_id_of(tenant->id, uuid);
    appointment->tenant = tenant;
    appointment->rules = &tenant->rules;
    appointment->uuid = g_strdup(uuid);
    appointment->addressees.known = g_array_new(FALSE, FALSE, sizeof(Addressee));
    appointment->messages = g_ptr_array_new_with_free_func(g_free);
    appointment->answers = g_ptr_array_new_with_free_func((GDestroyNotify)staff_answer_free);
    appointment->inherited = g_array_new(FALSE, FALSE, sizeof(Message));
    appointment->predecessors = g_array_new(FALSE, FALSE, sizeof(Id));
    appointment->companions = g_array_new(FALSE, FALSE, sizeof(Companion));
    appointment->announcements = g_ptr_array_new_with_free_func((GDestroyNotify)announcement_unref);
    appointment->notes = g_ptr_array_new_with_free_func((GDestroyNotify)note_unref);
    return appointment;
}

void appointment_free(Appointment *appointment)
{
    if (appointment == NULL)
        return;
    g_free(appointment->uuid);
    facts_clear(&appointment->facts);
    g_array_unref(appointment->addressees.known);
    g_ptr_array_unref(appointment->messages);
    g_ptr_array_unref(appointment->answers);
    g_array_unref(appointment->inherited);
    g_array_unref(appointment->predecessors);
    g_array_unref(appointment->companions);
    g_ptr_array_unref(appointment->announcements);
    g_ptr_array_unref(appointment->notes);
    g_free(appointment);
}

int64_t event_version(const Event *event, const Tenant *tenant, Instant arrived)
{
    if (event->sequence != 0)
        return event->sequence;
    Instant seen = zone_resolve(tenant->zone, event->timestamp);
    return seen > arrived + TOLERATED_CLOCK_LEAD ? arrived : MAX(seen, 1);
}

/* An older event still supplies the facts that every newer one left out. */
static void merge_facts(Appointment *appointment, const Event *event, int64_t precedence)
{
    FactSet stated = event_stated_facts(event);
    for (int fact = 0; fact < FACT_COUNT; fact++) {
        if ((stated >> fact & 1) == 0 || precedence < appointment->stated_by[fact])
            continue;
        facts_copy_one(&appointment->facts, &event->facts, fact);
        appointment->stated_by[fact] = precedence;
    }
}

/* A site tells of a past visit for weeks, which is no reason to hold its patient's details again.
 */
static bool only_looks_back(const Appointment *appointment, const Event *event, Instant now)
{
    Instant start = appointment_start(appointment);
    Instant stated = zone_resolve(appointment->tenant->zone, event->facts.start);
    return (event->catch_up || event->facts.watched) && start != NEVER && start < now &&
           (stated == start || stated == NEVER);
}

static Addressee addressee_now(const Appointment *appointment)
{
    return addressee_of(&appointment->facts, &appointment->contact, appointment->rules);
}

static void follow_addressee(Appointment *appointment, Addressee before, bool was_reached)
{
    Addressee after = addressee_now(appointment);
    int64_t number = appointment->addressees.current;
    addressees_follow_merges(&appointment->addressees, &before, after, &appointment->facts,
                             was_reached);
    addressees_follow(&appointment->addressees, before, after);
    /* Whoever had a mistyped number may have asked to cancel. */
    if (appointment->addressees.current != number)
        appointment->cancel_start = NEVER;
}

/* A first sync or a resync does not say when a booking was made, so that counts as long ago. */
static void note_booking(Appointment *appointment, const Event *event, Instant before, Instant now)
{
    Zone *zone = appointment->tenant->zone;
    Instant start = appointment_start(appointment);
    if (calendar_wall_midnight(zone, before) == calendar_wall_midnight(zone, start))
        return;
    appointment->never_moved = before == NEVER;
    appointment->untraced = false;
    Instant written_at = zone_resolve(zone, event->timestamp);
    appointment->booked_at = written_at < now - TOLERATED_CLOCK_LEAD ? written_at : now;
    if (event->catch_up && before == NEVER)
        appointment->booked_at = NEVER;
}

/* It is listed again, but it has had its texts and its place in the report. */
static void take_back_as_history(Appointment *appointment)
{
    appointment->followed_start = NEVER;
    appointment->history_start = appointment_start(appointment);
    appointment->counted = true;
}

EventEffect appointment_apply(Appointment *appointment, const Event *event, int64_t version,
                              Instant now)
{
    int64_t precedence = event_precedence(event->type, version);
    appointment->changed = true;
    appointment->agent_sequence = MAX(appointment->agent_sequence, event->sequence);
    if (appointment->retention_stage != RETAIN_ALL && precedence <= appointment->precedence)
        return EVENT_OUTDATED;
    bool stays_erased =
        appointment->retention_stage != RETAIN_ALL && only_looks_back(appointment, event, now);
    if (stays_erased && missing_wants_details(appointment, &event->facts, now)) {
        take_back_as_history(appointment);
        stays_erased = false;
    }
    Instant start = appointment_start(appointment);
    Addressee addressee = addressee_now(appointment);
    bool was_reached =
        appointment_last_reached(appointment) != NULL && noted_bar(appointment) == NULL;
    merge_facts(appointment, event, precedence);
    appointment->counted = appointment->counted && appointment_start(appointment) == start;
    appointment->retention_stage = RETAIN_ALL;
    if (appointment->forgotten)
        facts_erase_personal(&appointment->facts);
    appointment_read_contact(appointment);
    follow_addressee(appointment, addressee, was_reached);
    note_booking(appointment, event, start, now);
    if (precedence < appointment->precedence)
        return EVENT_OUTDATED;
    /* Staff who undo a cancellation overrule the patient's request for it. */
    if (appointment_last_event(appointment) == EVENT_CANCELLED && event->type != EVENT_CANCELLED &&
        status_group_of(appointment->facts.status) != STATUS_CANCELLED)
        appointment->cancel_start = NEVER;
    appointment->precedence = precedence;
    appointment->heard_at = now;
    if (stays_erased || appointment_is_excluded(appointment))
        appointment_erase(appointment);
    return EVENT_APPLIED;
}

void appointment_read_contact(Appointment *appointment)
{
    appointment->contact = contact_of(&appointment->facts, appointment->tenant->region.text);
    appointment->contact.allows_whatsapp = channel_allows_whatsapp(
        appointment->facts.channel, appointment->tenant->consent_covers_whatsapp);
    guardian_fill_contact(appointment);
}

void appointment_place(Appointment *appointment, const GPtrArray *seen)
{
    const Facts *facts = &appointment->facts;
    g_autoptr(Service) service = service_new(facts->service_uuid, facts->service, false);
    service->is_return_date = facts_kind_is(facts, RETURN_DATE);
    appointment->placement = service_place(service, appointment->tenant, seen);
    appointment->rules = tenant_rules_in(appointment->tenant, appointment->placement.programme);
    guardian_follow_programme(appointment);
}

void appointment_assign(Appointment *appointment, TrialHash *hash, const void *key)
{
    Placement *placement = &appointment->placement;
    const Facts *facts = &appointment->facts;
    const char *patient =
        facts->patient_uuid != NULL ? facts->patient_uuid : facts->patient_identifier;
    const Trial *trial = programme_trial_at(placement->programme, appointment_start(appointment));
    if (trial == NULL || patient == NULL)
        return;
    g_autofree char *person = g_strconcat(appointment->tenant->id, " ", patient, NULL);
    placement->trial = trial;
    placement->arm = trial_arm_of(trial, hash(key, trial->name, person));
    if (trial->stopped_at != NEVER)
        return;
    const MessageRules *arms = tenant_programme(appointment->tenant, trial->programme)->arms;
    appointment->rules = &arms[placement->arm];
    for (int arm = 0; arm < trial->arm_count; arm++)
        placement->trial_follows_up |= arms[arm].follow_up.count > 0;
}

void appointment_inherit(Appointment *appointment, Message message)
{
    /* It counts as told to whoever this appointment was first booked for. */
    message.addressee = 0;
    g_array_append_val(appointment->inherited, message);
}

static void erase_programme(Appointment *appointment)
{
    appointment->placement = (Placement){0};
    appointment->rules = &appointment->tenant->rules;
    for (guint i = 0; i < appointment->messages->len; i++) {
        Message *message = appointment->messages->pdata[i];
        if (reason_is(message->reason, CLASS_PERSONAL))
            message->reason = REASON_ERASED;
    }
}

void appointment_erase(Appointment *appointment)
{
    facts_erase_personal(&appointment->facts);
    erase_programme(appointment);
    g_ptr_array_set_size(appointment->answers, 0);
    g_array_set_size(appointment->addressees.known, 0);
    g_ptr_array_set_size(appointment->notes, 0);
    appointment_read_contact(appointment);
    /* From here on, only an event newer than any so far can state a fact. */
    for (int fact = 0; fact < FACT_COUNT; fact++)
        appointment->stated_by[fact] = appointment->precedence + 1;
    appointment->retention_stage = MAX(appointment->retention_stage, RETAIN_SEND_RECORDS);
    appointment->changed = true;
}

EventType appointment_last_event(const Appointment *appointment)
{
    return event_type_of_precedence(appointment->precedence);
}

bool appointment_is_excluded(const Appointment *appointment)
{
    return event_is_exclusion(appointment_last_event(appointment), appointment->facts.status);
}

Instant appointment_start(const Appointment *appointment)
{
    return zone_resolve(appointment->tenant->zone, appointment->facts.start);
}

Id appointment_replaced_id(const Appointment *appointment)
{
    const char *uuid = appointment->facts.replaces_uuid;
    return uuid != NULL ? appointment_id_of(appointment->tenant->id, uuid) : (Id){0};
}

Instant appointment_last_needed(const Appointment *appointment)
{
    Instant end = booking_end(appointment);
    Instant last = end != NEVER ? end : appointment->heard_at;
    Instant sought_until = follow_up_ends_at(appointment);
    Instant kept_until = missing_kept_until(appointment);
    last = MAX(last, MAX(sought_until, kept_until));
    Instant misled_until = told_of(appointment).misled_until;
    last = MAX(last, misled_until);
    for (guint i = 0; i < appointment->messages->len; i++) {
        const Message *message = appointment->messages->pdata[i];
        last = MAX(last, message->attempted_at);
        if (message_is_waiting(message))
            last = MAX(last, message->expires_at);
    }
    return last;
}

int64_t appointment_tally_term(const Appointment *appointment)
{
    if (appointment->agent_sequence == 0 || appointment_last_event(appointment) == EVENT_VOIDED)
        return 0;
    if (appointment->facts.start.at == NEVER &&
        status_group_is_closed(status_group_of(appointment->facts.status)))
        return 0;
    return tally_term(appointment->uuid, appointment->agent_sequence);
}

GPtrArray *appointment_all_messages(const Appointment *appointment)
{
    GPtrArray *all = g_ptr_array_new();
    for (guint i = 0; i < appointment->inherited->len; i++)
        g_ptr_array_add(all, &g_array_index(appointment->inherited, Message, i));
    g_ptr_array_extend(all, appointment->messages, NULL, NULL);
    return all;
}

Message *appointment_find_message(const Appointment *appointment, const Id *id)
{
    for (guint i = 0; i < appointment->messages->len; i++) {
        Message *message = appointment->messages->pdata[i];
        if (text_equal(message->id.text, id->text))
            return message;
    }
    return NULL;
}

const Announcement *appointment_announcement(const Appointment *appointment, const Message *message)
{
    if (message->kind != KIND_ANNOUNCEMENT)
        return NULL;
    for (guint i = 0; i < appointment->announcements->len; i++) {
        const Announcement *announcement = appointment->announcements->pdata[i];
        if (text_equal(announcement->id.text, message->announcement_id.text))
            return announcement;
    }
    return NULL;
}

const StaffAnswer *appointment_answer(const Appointment *appointment, const Message *message)
{
    for (guint i = 0; i < appointment->answers->len; i++) {
        const StaffAnswer *answer = appointment->answers->pdata[i];
        if (text_equal(answer->message_id.text, message->id.text))
            return answer;
    }
    return NULL;
}

char *appointment_patient_identity(const Appointment *appointment)
{
    const Facts *facts = &appointment->facts;
    const char *tenant_id = appointment->tenant->id;
    if (facts->patient_uuid != NULL)
        return g_strjoin("\n", tenant_id, facts->patient_uuid, NULL);
    return g_strjoin("\n", tenant_id, appointment->contact.phone.text,
                     facts->patient_name != NULL ? facts->patient_name : "",
                     facts->patient_identifier, NULL);
}

bool appointment_is_call_only(const Appointment *appointment)
{
    return appointment->facts.call_only == ANSWER_YES ||
           noted_has_bar(appointment, note_kind_named("call_only"));
}

bool appointment_addresses(const Appointment *appointment, const Message *message)
{
    return message->addressee == appointment->addressees.current;
}

const Message *appointment_last_reached(const Appointment *appointment)
{
    g_autoptr(GPtrArray) all = appointment_all_messages(appointment);
    const Message *last = NULL;
    for (guint i = 0; i < all->len; i++) {
        const Message *message = all->pdata[i];
        if (message_tells(message) != TELLS_NOTHING && message_was_told(message) &&
            appointment_addresses(appointment, message) &&
            (last == NULL || message->attempted_at >= last->attempted_at))
            last = message;
    }
    return last;
}

const Message *appointment_withheld(const Appointment *appointment, Instant now)
{
    g_autoptr(GPtrArray) all = appointment_all_messages(appointment);
    for (guint i = 0; i < all->len; i++)
        if (message_was_withheld(all->pdata[i], now))
            return all->pdata[i];
    return NULL;
}
