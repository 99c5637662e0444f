/* Whom an announcement is for. Whether they may be written to is a matter of eligibility. */
#pragma once

#include "processor/rules/appointment/appointment.h"

bool audience_includes(const Announcement *announcement, const Appointment *appointment);
/* Who needs an announcement only once: an address, or a guardian for each child. It may be NULL. */
char *audience_recipient(const Appointment *appointment);
