/*
 * Whose a tenant's opt-out is. Its services decide who is shown it, and its patients let it follow
 * a merge. Both are keyed hashes, as texts, and outlast the visits that they came from.
 */
#pragma once

#include "processor/rules/replies/opt_out.h"
#include "processor/store/store.h"

/* *is_new says whether any of the services lacked it. */
MUST_USE bool opt_out_filings_add(Store *store, const char *phone, OptOutScope scope,
                                  const GPtrArray *service_keys, const GPtrArray *person_keys,
                                  bool *is_new, GError **error);
/* Whether it is filed under any of these. */
MUST_USE bool opt_out_filings_have(Store *store, const char *phone, OptOutScope scope,
                                   const GPtrArray *service_keys, bool *have, GError **error);

/* Notes records as merged, each with its tenant, and gives the keys that were not noted yet. */
GPtrArray *opt_out_filings_note_merged(Store *store, const GPtrArray *person_keys,
                                       const GPtrArray *tenant_ids, GError **error);
/* The keys of the record's numbers: those of its visit that was last heard of, or with no visit
 * left, those that opted out while it had them. */
GPtrArray *opt_out_filings_numbers_of(Store *store, const char *patient_key, GError **error);
