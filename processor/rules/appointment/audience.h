/* Whom an announcement is for. Whether they may be written to is a matter of eligibility. */
#pragma once

#include "processor/rules/appointment/appointment.h"

bool audience_includes(const Announcement *announcement, const Appointment *appointment);
/* Where it goes first, borrowed, or NULL. Patients who share that get it once. */
const char *audience_address(const Appointment *appointment);
