/* All that the centre holds on one person: patient show and patient export. */
#include "common/base/text.h"
#include "processor/cli/centre.h"
#include "processor/store/access/audit.h"
#include "processor/store/patient/looks.h"
#include "processor/transactions/site/rejected_mentions.h"
#include "processor/views/patient/patient_record.h"

#include <stdio.h>

/* The record's lists. */
static const struct {
    const char *name;
    const char *title;
} SECTIONS[] = {
    {"notes", "Notes"},
    {"visits", "Visits"},
    {"replies", "Replies"},
    {"optOuts", "Opt-outs"},
    {"clinicalEvents", "Critical results and discharges"},
    {"rejectedEvents", "Rejected events that mention them, for `rejected show`"},
    {"looks", "Who has looked"},
};

static bool is_empty(const Json *object)
{
    for (size_t i = 0; i < G_N_ELEMENTS(SECTIONS); i++)
        if (json_length(json_member(object, SECTIONS[i].name)) > 0)
            return false;
    return true;
}

static bool read_record(Store *store, const Centre *centre, Json **object, GError **error)
{
    const char *command = args_command(centre->args)->name;
    g_auto(PatientRecord) record = {centre->tenant_id, .named = args_flag(centre->args, "patient")};
    g_clear_pointer(object, json_free);
    *object = json_from_fields(NULL);
    if (!patient_record_find(store, &record, error) ||
        !patient_record_describe(store, &record, *object, error))
        return false;
    g_autoptr(GPtrArray) rejected = rejected_mentions_find(store, record.tenant_id, record.named,
                                                           appointments_all(record.visits), error);
    if (rejected == NULL)
        return false;
    RowSink rows = json_put_rows(*object, "rejectedEvents");
    for (guint i = 0; i < rejected->len; i++)
        SINK_ROW(rows, {"id", as_text(rejected->pdata[i])});

    bool is_forgotten = false;
    if (is_empty(*object))
        return (json_read_bool(*object, "forgotten", &is_forgotten, error) && is_forgotten) ||
               fail(error, ERROR_MISSING,
                    "the centre holds nothing under that identifier or uuid; check its spelling");
    g_autoptr(Looks) looks = looks_new(store, command);
    looks_add_person(looks, record.tenant_id, g_ascii_strtoll(record.keys->pdata[0], NULL, 10));
    return looks_save(looks, error) && audit_add(store, command, record.tenant_id, NULL, error);
}

static Json *open_record(const Args *args, GError **error)
{
    g_autoptr(Centre) centre = centre_open(args, error);
    g_autoptr(Json) object = NULL;
    return centre != NULL && centre_required_tenant(centre, error) != NULL &&
                   args_required_flag(args, "patient", error) != NULL &&
                   STORE_TRANSACT(centre->store, error, read_record, centre, &object)
               ? g_steal_pointer(&object)
               : NULL;
}

static bool export(const Args *args, GError **error)
{
    g_autoptr(Json) object = open_record(args, error);
    g_autofree char *text = object != NULL ? json_format(object) : NULL;
    if (text != NULL)
        puts(text);
    return text != NULL;
}

static void print_history(const Json *lines)
{
    for (size_t i = 0; i < json_length(lines); i++)
        listing_say("      %s  %s", json_string(json_member(json_item(lines, i), "localTime")),
                    json_string(json_member(json_item(lines, i), "text")));
}

static void print_item(Json *item)
{
    g_autoptr(GPtrArray) names = json_member_names(item);
    const char *bullet = "-";
    for (guint i = 0; i < names->len; i++) {
        Json *member = json_member(item, names->pdata[i]);
        g_autofree char *other = json_string(member) == NULL ? json_format(member) : NULL;
        if (member == NULL || text_equal(other, "false"))
            continue;
        bool is_history = text_equal(names->pdata[i], "history");
        listing_say("  %s %s: %s", bullet, (char *)names->pdata[i],
                    is_history      ? ""
                    : other != NULL ? other
                                    : json_string(member));
        if (is_history)
            print_history(member);
        bullet = " ";
    }
}

static bool show(const Args *args, GError **error)
{
    if (args_switch(args, "json"))
        return export(args, error);
    g_autoptr(Json) object = open_record(args, error);
    bool is_forgotten = false;
    if (object == NULL || !json_read_bool(object, "forgotten", &is_forgotten, error))
        return false;
    listing_say("Patient %s at %s", args_flag(args, "patient"), args_flag(args, "tenant"));
    if (is_forgotten)
        listing_say("They have been forgotten. A keyed hash is kept, so that they stay so.");
    for (size_t i = 0; i < G_N_ELEMENTS(SECTIONS); i++) {
        const Json *items = json_member(object, SECTIONS[i].name);
        listing_say("%s:%s", SECTIONS[i].title, json_length(items) > 0 ? "" : " none");
        for (size_t j = 0; j < json_length(items); j++)
            print_item(json_item(items, j));
    }
    return true;
}

/* clang-format off */
#define WHO {"tenant", "ID", "The patient's clinic"}, {"patient", "IDENTIFIER", "The patient's identifier or uuid"}
/* clang-format on */

const Command COMMAND_PATIENT_SHOW = {
    .name = "patient show",
    .summary = "Show all that the centre holds on one person, and who has looked at it.",
    .example = "patient show --tenant hospital-nairobi --patient 100GEJ",
    .flags = FLAGS(WHO, JSON_FLAG),
    .run = show,
};

const Command COMMAND_PATIENT_EXPORT = {
    .name = "patient export",
    .summary = "Print the same as one JSON object, for a patient who asks for their data.",
    .example = "patient export --tenant hospital-nairobi --patient 100GEJ > patient.json",
    .flags = FLAGS(WHO),
    .run = export,
};
