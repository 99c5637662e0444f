/* Visits that a batch of events gives to other patients, and what their former patients keep. */
#pragma once

#include "processor/rules/appointment/appointment.h"
#include "processor/store/store.h"

typedef struct Handovers Handovers;

Handovers *handovers_new(void);
void handovers_free(Handovers *handovers);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Handovers, handovers_free)

/* Before each event is applied. The visit is borrowed. */
void handovers_note(Handovers *handovers, const Appointment *visit, const Event *event,
                    Instant now);
/* Once they all are. It asks nothing unless some visit has had another patient. */
MUST_USE bool handovers_save(Store *store, const Handovers *handovers, GError **error);
