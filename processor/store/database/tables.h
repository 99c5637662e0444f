/*
 * Each table is described once: when its rows or their details go, which columns are times, which
 * is sealed, and which a person enters. Retention, `forget`, `tenant remove`, clock repair, the
 * journal and resealing all go by this.
 */
#pragma once

#include "common/base/instant.h"

/* What makes rows go. Each comment names the values that an Erasure's `where` takes, in order. */
typedef enum {
    OCCASION_NONE,
    AFTER_DETAIL_RETENTION,  /* the time before which rows are too old */
    AFTER_RECORD_RETENTION,  /* the same */
    AFTER_JOURNAL_RETENTION, /* the same */
    WITH_VISIT_DETAILS,      /* the appointments' ids */
    WITH_VISIT_RECORDS,      /* the same */
    WITH_EXCLUDED_VISIT,     /* the same; besides their details, once their site excludes them */
    WITH_FORMER_PATIENT, /* the same; a forgotten patient had them before they were given away */
    WITH_VISIT,          /* the same; only as their tenant is removed */
    WITH_PERSON,         /* the tenant, and the keys of a forgotten patient, twice */
    WITH_PHONE,          /* the keys of a forgotten patient's numbers, and the tenant, twice */
    WITH_TENANT_DATA,    /* the tenant; these rows go in batches */
    WITH_TENANT,         /* the same; these go at once, with the tenant's own row */
} ErasureOccasion;

typedef struct {
    ErasureOccasion occasion;
    const char *where;
    const char *set;  /* what takes the details out of a row that stays; NULL to delete the row */
    const char *hint; /* for an update that needs its indexes named, or a join; or NULL */
} Erasure;

/* A time that only a clock running ahead can have put further than `lead` from now. */
typedef struct {
    const char *column;
    Duration lead;
    const char *only; /* a condition on the row, or NULL */
} RepairedTime;

/* The `kind` and `row` are those that vault_seal() is given. The row is a column, or SQL text. */
typedef struct {
    const char *column;
    const char *kind;
    const char *row;
} SealedColumn;

typedef struct {
    const char *name;
    const Erasure *erasures;      /* ends with an empty one; may be NULL */
    const RepairedTime *repaired; /* the same */
    /* The other BIGINT columns, but for keyed hashes, whose names end in _key. These times are a
     * site's own, are worked out afresh, or do no harm by being late. */
    const char *other_times;
    const char *numbers;
    const char *key; /* the columns that name a row, if the table is sealed or journalled */
    SealedColumn sealed;
    /* The other columns that the journal brings back. If one is sealed, its `row` is in the key. */
    const char *entered;
    /* Statements that follow a replayed row, ending with NULL. A ? is its key's first column. */
    const char *const *after_replay;
} Table;

/* In the order in which erasure locks them. It ends with an empty one. */
extern const Table TABLES[];
