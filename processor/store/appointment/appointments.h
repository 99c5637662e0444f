/*
 * Appointments with their messages, loaded under lock, changed by the rules, and saved together.
 * Whoever holds an appointment's row holds its messages, so no two writers decide about one
 * patient.
 */
#pragma once

#include "processor/rules/appointment/appointment.h"
#include "processor/store/store.h"

/* Appointments in one transaction, so that none holds its locks for long. */
#define APPOINTMENT_BATCH 200

typedef struct Appointments Appointments;

/* Within a transaction. Ids that are not stored are passed over. */
Appointments *appointments_lock(Store *store, const GPtrArray *ids, GError **error);
Appointments *appointments_lock_one(Store *store, const Id *id, GError **error);
/* The same without locks, for looking only. */
Appointments *appointments_read(Store *store, const GPtrArray *ids, GError **error);
typedef bool AppointmentReader(const Appointment *appointment, void *context, GError **error);
/* Reads any number, a few at a time, and gives each in the order of the ids. False ends it. */
MUST_USE bool appointments_read_each(Store *store, const GPtrArray *ids, AppointmentReader *read,
                                     void *context, GError **error);
void appointments_free(Appointments *appointments);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Appointments, appointments_free)

const GPtrArray *appointments_all(const Appointments *appointments);
Appointment *appointments_find(const Appointments *appointments, const Id *id);
Appointment *appointments_add(Appointments *appointments, const Tenant *tenant, const char *uuid);
/* Sets what follows from other rows. Loading does this; repeat it once events are applied. */
MUST_USE bool appointments_relate(Appointments *appointments, GError **error);
/* Writes what has changed, and logs each message's change of state. */
MUST_USE bool appointments_save(Appointments *appointments, GError **error);
