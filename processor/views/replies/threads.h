/* Replies gathered into one thread for each patient, with what staff have answered. */
#pragma once

#include "processor/store/replies/replies.h"

typedef struct {
    /*
     * Takes a row of id, tenantId, from, patientName, patientIdentifier, lastAt, lastText,
     * needsStaff, advice and appointmentUuids. It is true if that thread's other rows are wanted.
     */
    bool (*take_thread)(void *context, const Field *thread);
    void *context;
    RowSink entries; /* threadId, id, at, by, text, state, reason, needsStaff and closedBy */
    RowSink visits;  /* as visits_list() gives them */
} ThreadSinks;

/* The threads of the replies that the filter picks, the most recently written to first. */
MUST_USE bool threads_list(Store *store, ReplyFilter filter, const ThreadSinks *sinks,
                           GError **error);
