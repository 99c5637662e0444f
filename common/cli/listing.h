/* What commands print: a table for people, or one JSON object a line for programs. */
#pragma once

#include "common/base/value.h"
#include "common/config/settings.h"

typedef struct Listing Listing;

/*
 * `columns` names the fields that the table shows, comma-separated; JSON has them all.
 * `if_empty` is said on standard error when a table has no rows.
 */
Listing *listing_new(bool json, const char *columns, const char *if_empty);
Listing *listing_new_csv(const char *columns);
void listing_add(Listing *listing, const Field *fields);
RowSink listing_sink(Listing *listing);
/* Prints what is still held. Call it only if the listing is complete. */
void listing_finish(Listing *listing);
void listing_free(Listing *listing);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Listing, listing_free)

/* One thing, as "name: value" lines or as one object. */
void listing_print_one(bool json, const Field *fields);
/* The same, with the settings that are in effect after the fields. Secrets are masked. */
void listing_print_settings(bool json, const Field *fields, const Settings *settings);
/* The Fields that that prints. */
GArray *listing_with_settings(const Field *fields, const Settings *settings);
/* A line for people that may hold what a site wrote, and so is made safe for a terminal. */
void listing_say(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* A counter on standard error, if that is a terminal. A total of 0 is unknown. */
void progress_show(const char *doing, int64_t done, int64_t total);
void progress_end(void);
