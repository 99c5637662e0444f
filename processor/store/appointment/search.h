/* Finding and listing. Visitors are called mid-stream, so they must not use the
 * store. */
#pragma once

#include "processor/queues/job.h"
#include "processor/rules/attendance/verdict.h"
#include "processor/rules/message/message.h"
#include "processor/store/access/hidden.h"
#include "processor/store/store.h"

/* Each member may be NULL, for no restriction. */
typedef struct {
    const char *tenant_id;
    const char *uuid;
    const char *patient;     /* an identifier or a patient's uuid; needs the tenant */
    const char *phone;       /* E.164 */
    const GPtrArray *phones; /* any of these, which are not none */
    bool second_phone_too;
    Instant since; /* of the start */
    Instant until;
    int64_t limit; /* or 0 */
    bool latest_first;
    bool whole_patient; /* also the found patients' other appointments, and their merged records' */
    const Hidden *hidden;
    const GPtrArray *attendances; /* their names, as last judged; it finds none that is erased */
} Search;

/* In order of start. */
GPtrArray *search_appointment_ids(Store *store, const Search *search, GError **error);

/* `day` is its midnight on the clinic's wall. */
GPtrArray *search_ids_of_day(Store *store, const Tenant *tenant, Instant day, const Hidden *hidden,
                             GError **error);
/* Those whose patient has a name with words that begin as these do. It reads each of the rest. */
GPtrArray *search_ids_by_name(Store *store, const Search *search, const char *words,
                              GError **error);
/* `prefix` has no % or _ in it. */
GPtrArray *search_ids_by_uuid_prefix(Store *store, const char *tenant_id, const char *prefix,
                                     GError **error);
/* Those whose patient may yet act on what is no longer so, soonest first. It needs a limit. */
GPtrArray *search_ids_misled(Store *store, const Search *search, GError **error);

/* The Tenants that have written to the number from this sender, or that know it and would. */
GPtrArray *search_tenants_of_phone(Store *store, const char *phone, const char *sender,
                                   GError **error);

typedef struct {
    const char *tenant_id;
    const char *uuid;
    int64_t precedence;
    Instant start;
    const char *status;
    Instant heard_at;
    int64_t programme_key;
    bool erased;
    Attendance attendance;
} AppointmentRow;

typedef void AppointmentVisitor(const AppointmentRow *row, void *context);
MUST_USE bool search_appointments(Store *store, const char *tenant_id, int64_t limit,
                                  AppointmentVisitor *visit, void *context, GError **error);

typedef struct {
    const char *tenant_id;
    GPtrArray *states;
    GPtrArray *ids;
    const char *provider;
    Instant since; /* of the time that it is due */
    Instant until;
    bool dead_letters;
    /* Those, of use until then or later, that failed, may not have gone, or ran out of time. */
    Instant unreached_since;
    bool newest_first;
    const Hidden *hidden;
    int64_t limit;
} MessageFilter;

typedef void MessageVisitor(const SendJob *job, const char *uuid, const Message *message,
                            void *context);

/* In order of the time due. */
MUST_USE bool search_messages(Store *store, const MessageFilter *filter, MessageVisitor *visit,
                              void *context, GError **error);
/* The same as rows. */
MUST_USE bool search_list_messages(Store *store, const MessageFilter *filter, RowSink sink,
                                   GError **error);
/* The same with what it cost: a row for each call that may be charged for, or one if none may. */
MUST_USE bool search_list_charges(Store *store, const MessageFilter *filter, RowSink sink,
                                  GError **error);
/* The same as an array of Jobs. */
GArray *search_jobs(Store *store, const MessageFilter *filter, GError **error);
/* How many there are, whatever the limit. */
MUST_USE bool search_count_messages(Store *store, const MessageFilter *filter, int64_t *count,
                                    GError **error);

/* The next of a tenant's appointments that have their details, in order of id. */
GPtrArray *search_ids_after(Store *store, const char *tenant_id, const Id *after, int64_t limit,
                            GError **error);
