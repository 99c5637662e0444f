/* Who has been shown a patient's details, and where. Each pair has one row, with two times. */
#pragma once

#include "processor/store/store.h"

/* The patients of one answer or command. */
typedef struct Looks Looks;

/* `place` is a route or a command. It is borrowed. */
Looks *looks_new(Store *store, const char *place);
void looks_free(Looks *looks);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Looks, looks_free)

void looks_add_visit(Looks *looks, const char *appointment_id);
void looks_add_person(Looks *looks, const char *tenant_id, int64_t person_key);
/* In the name of the store's actor. */
MUST_USE bool looks_save(Looks *looks, GError **error);

/* Rows of who, place, firstAt and lastAt, the latest first. */
MUST_USE bool looks_list(Store *store, const char *tenant_id, const GPtrArray *person_keys,
                         RowSink sink, GError **error);
