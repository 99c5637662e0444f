/* An Appointment as a row, without its messages or anything that other rows tell of it. */
#pragma once

#include "processor/rules/appointment/appointment.h"
#include "processor/rules/site/running_tally.h"
#include "processor/store/database/records.h"
#include "processor/store/store.h"

/* An appointment, and what the database had, so that only changes are written. */
typedef struct {
    Appointment *appointment;
    bool is_stored;
    Instant misled_until;
    Instant last_needed;
    bool had_details;
    TallyEntry tallied;
    AttendanceVerdict verdict;
    GArray *messages;
} LoadedAppointment;

/* The members that have a column of their own. */
extern const Column APPOINTMENT_COLUMNS[];

LoadedAppointment *loaded_appointment_new(const Tenant *tenant, const char *uuid);
void loaded_appointment_free(void *loaded);

/* LoadedAppointments. `lock` is "FOR UPDATE" or "". */
GPtrArray *appointment_rows_read(Store *store, const GPtrArray *ids, const char *lock,
                                 GError **error);
bool appointment_row_has_changed(const LoadedAppointment *loaded);
void appointment_rows_add(RecordBatch *batch, const Store *store, const Appointment *appointment);
