/* Staff have dealt with a reply, or with a patient's request to cancel. */
#pragma once

#include "processor/store/appointment/patient_visits.h"
#include "processor/store/replies/replies.h"

/* With `remind`, the patient is coming after all. */
MUST_USE bool close_reply(Store *store, const char *id, ReplyFilter filter, bool remind,
                          GError **error);
MUST_USE bool reopen_reply(Store *store, const char *id, ReplyFilter filter, GError **error);
/* The patient is coming after all, whether or not their reply is still listed. */
MUST_USE bool restart_reminders(Store *store, NamedVisit named, GError **error);
