
#include "common/base/text.h"
#include "common/cli/listing.h"
#include "processor/actions/message/text_notes.h"
#include "processor/cli/centre.h"
#include "processor/providers/wording.h"
#include "processor/rules/text/compose.h"
#include "processor/rules/text/segments.h"
#include "processor/store/appointment/appointments.h"
#include "processor/store/appointment/search.h"
#include "processor/views/programme/rule_sources.h"

#include <stdio.h>

#define DEFAULT_LIMIT 10

static const char *encoding_of(const char *text)
{
    return segments_fit_gsm(text) ? "GSM-7" : "UCS-2";
}

/* `step` is of a ladder, from 0, and is 0 for any other kind. */
static void print_template(Listing *listing, Texts texts, const Programme *programme,
                           const char *language, MessageKind kind, int step)
{
    const Appointment example = {
        .tenant = texts.tenant, .rules = texts.rules, .facts.language = (char *)language};
    const Template *template =
        step > 0 ? compose_choose_step(&example, step) : compose_choose(&example, kind_name(kind));
    const Message message = {.kind = kind,
                             .offset = step > 0 ? texts.rules->follow_up.after_start[step] : 0};
    g_autofree char *text = text_review_example(texts, language, message, instant_now());
    listing_add(listing,
                FIELDS({"kind", as_text(kind_name(kind))}, {"name", as_text(template->name)},
                       {"language", as_text(template->language)},
                       {"template", as_text(template->text)},
                       {"programme", as_text(programme_name(programme))},
                       {"from", as_text(rule_sources_of_text(texts.tenant, programme, template))},
                       {"segments", as_int(segments_count(text))},
                       {"encoding", as_text(encoding_of(text))}, {"text", as_text(text)}));
}

static void print_templates(const Centre *centre, const Tenant *tenant, const Programme *programme,
                            bool json)
{
    const char *language = args_flag(centre->args, "language");
    Texts texts = texts_of(centre->store, tenant, programme);
    g_autoptr(Listing) listing = listing_new(json, "name,language,from,segments,encoding,text", "");
    for (MessageKind kind = 0; kind < KIND_COUNT; kind++) {
        int steps = kind == KIND_MISSED ? MAX(texts.rules->follow_up.count, 1) : 1;
        for (int step = 0; step < steps && !kind_traits(kind)->is_free_text; step++)
            print_template(listing, texts, programme, language, kind, step);
    }
    listing_finish(listing);
}

static void print_programme(const Centre *centre, const Tenant *tenant, const Programme *programme,
                            bool json)
{
    bool is_silent = programme_is_silent(programme);
    if (!json)
        printf("\nIn the programme %s%s\n", programme->name, is_silent ? " nothing is sent." : ":");
    if (is_silent)
        return;
    g_autoptr(Listing) rules = listing_new(json, "rule,value,from", "");
    rule_sources_list(tenant, programme, listing_sink(rules));
    listing_finish(rules);
    print_templates(centre, tenant, programme, json);
}

static void print_message(Listing *listing, const Appointment *appointment, const Message *message)
{
    const char *kind = kind_name(message->kind);
    g_autoptr(ProviderCache) providers = provider_cache_new();
    g_auto(Outgoing) outgoing = {0};
    if (wording_by_first(providers, 0, appointment, message, message->due_at, &outgoing) == NULL)
        outgoing.text = compose_message(appointment, message, false, message->due_at);
    const char *text = outgoing.text;
    listing_add(
        listing,
        FIELDS({"id", as_text(message->id.text)}, {"appointmentUuid", as_text(appointment->uuid)},
               {"kind", as_text(kind)},
               {"programme", as_text(programme_name(appointment->placement.programme))},
               {"dueAt", as_time(message->due_at)},
               {"localTime", as_text(zone_format(appointment->tenant->zone, message->due_at).text)},
               {"segments", as_int(segments_count(text))}, {"encoding", as_text(encoding_of(text))},
               {"text", as_text(text)}));
}

static bool print_next_messages(const Centre *centre, bool json, GError **error)
{
    g_autoptr(GPtrArray) states = text_split_list("scheduled,queued");
    const MessageFilter filter = {
        .tenant_id = centre->tenant_id,
        .states = states,
        .limit = centre->limit > 0 ? centre->limit : DEFAULT_LIMIT,
    };
    g_autoptr(GArray) jobs = search_jobs(centre->store, &filter, error);
    if (jobs == NULL)
        return false;
    g_autoptr(GPtrArray) ids = g_ptr_array_new();
    for (guint i = 0; i < jobs->len; i++)
        g_ptr_array_add(ids, g_array_index(jobs, SendJob, i).appointment_id.text);
    g_autoptr(Appointments) appointments = appointments_read(centre->store, ids, error);
    if (appointments == NULL)
        return false;

    g_autoptr(Listing) listing = listing_new(
        json, "localTime,kind,programme,segments,encoding,text", "No message is waiting.");
    for (guint i = 0; i < jobs->len; i++) {
        const SendJob *job = &g_array_index(jobs, SendJob, i);
        const Appointment *appointment = appointments_find(appointments, &job->appointment_id);
        const Message *message =
            appointment != NULL ? appointment_find_message(appointment, &job->message_id) : NULL;
        if (message != NULL)
            print_message(listing, appointment, message);
    }
    listing_finish(listing);
    return true;
}

static bool preview(const Args *args, GError **error)
{
    bool json = args_switch(args, "json");
    g_autoptr(Centre) centre = centre_open(args, error);
    const Tenant *tenant = centre != NULL ? centre_required_tenant(centre, error) : NULL;
    if (tenant == NULL)
        return false;
    if (!json)
        puts("Its texts, with example values:");
    print_templates(centre, tenant, NULL, json);
    for (guint i = 0; i < tenant->programmes->len; i++)
        print_programme(centre, tenant,
                        g_array_index(tenant->programmes, TenantProgramme, i).programme, json);
    if (!json)
        printf("\nIts next messages%s:\n", tenant->paused ? ", once it is resumed" : "");
    return print_next_messages(centre, json, error);
}

const Command COMMAND_PREVIEW = {
    .name = "preview",
    .summary = "Show a clinic's texts and its next real messages, with segments and send times.",
    .example = "preview --tenant hospital-nairobi",
    .flags = FLAGS({"tenant", "ID", "The clinic"},
                   {"language", "CODE", "The texts for a patient with this language"},
                   {"limit", "N", "So many of the next messages (default: 10)"}, JSON_FLAG),
    .run = preview,
};
