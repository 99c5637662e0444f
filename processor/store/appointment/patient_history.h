/* What else is stored about one appointment's patient, or about one number. */
#pragma once

#include "processor/rules/appointment/appointment.h"
#include "processor/store/store.h"

/* As AppointmentMessages, of all the patient's appointments. */
GArray *patient_history_messages(Store *store, const Appointment *appointment, GError **error);
/* The same for those of other appointments that are in the group. */
GArray *patient_history_group(Store *store, const Appointment *appointment, int64_t group,
                              GError **error);
/* Whether the patient has another visit that is on, in the trip or day that has this spoken start.
 */
MUST_USE bool patient_history_trip_is_on(Store *store, const Appointment *appointment,
                                         Instant start, bool *on, GError **error);
/* The ids of the coming appointments that this sender may have told the number of. */
GPtrArray *patient_history_reminded(Store *store, const char *phone, const char *sender,
                                    Instant now, GError **error);

/* The ids of these Appointments' patients' other visits that may be their companions. */
GPtrArray *patient_history_nearby(Store *store, const GPtrArray *appointments, GError **error);
/* The same for all their other visits, of those whose attendance may depend on them. */
GPtrArray *patient_history_others(Store *store, const GPtrArray *appointments, Instant now,
                                  GError **error);
/* The ids of the appointments whose message was dropped for another of the group. */
GPtrArray *patient_history_combined(Store *store, int64_t group, GError **error);
/* The ids of the coming visits of each patient for whom one of these messages is a notice. */
GPtrArray *patient_history_series(Store *store, const GPtrArray *message_ids, Instant now,
                                  GError **error);
/* The ids of the visits that may be duplicates of these: other patients' near them, on one number.
 */
GPtrArray *patient_history_namesakes(Store *store, const GPtrArray *appointment_ids,
                                     GError **error);
