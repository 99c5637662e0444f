/* Announcements, with their service and texts sealed. */
#pragma once

#include "processor/rules/appointment/appointment.h"
#include "processor/store/access/hidden.h"
#include "processor/store/store.h"

#define NO_SUCH_ANNOUNCEMENT "there is no such announcement; see `announce list`"

/* The same for the same content, whatever the service's case and the languages' order. */
Id announcements_id_of(const Store *store, const Announcement *announcement);
/* One that is there already keeps its date, and is no longer withdrawn. */
MUST_USE bool announcements_save(Store *store, const Announcement *announcement, GError **error);
MUST_USE bool announcements_mark_withdrawn(Store *store, const Id *id, GError **error);

/* ERROR_MISSING if there is none. */
Announcement *announcements_find(Store *store, const char *id, GError **error);
/* The latest day first. `tenant_id` may be NULL, and `limit` 0. */
GPtrArray *announcements_read(Store *store, const char *tenant_id, int64_t limit, GError **error);
/* Every tenant's, for that day or a later one. */
GPtrArray *announcements_read_since(Store *store, Instant day, GError **error);
/* Gives each Appointment those that its own and inherited messages carry, if there are any. */
MUST_USE bool announcements_attach(Store *store, const GPtrArray *appointments, GError **error);

typedef struct {
    int64_t waiting;
    int64_t sent; /* or may have been */
    int64_t not_sent;
} AnnouncementProgress;

/* Of its messages, apart from those that another to the same phone has covered. */
MUST_USE bool announcements_count(Store *store, const Id *id, const Hidden *hidden,
                                  AnnouncementProgress *progress, GError **error);
GPtrArray *announcements_appointment_ids(Store *store, const Id *id, GError **error);
