#include "processor/store/database/conversions.h"

#include "common/cli/listing.h"
#include "processor/store/database/records.h"
#include "processor/store/patient/note_conversion.h"
#include "processor/store/programme/services.h"

typedef struct {
    const char *name;
    const char *doing;
    ConversionStep *step;
} Conversion;

/* They run in this order. */
static const Conversion CONVERSIONS[] = {
    {"mappings", "Clinics whose mappings are checked", services_assume_old_mappings},
    {"notes", "Visits searched for calls", note_conversion_step},
};

static bool convert_batch(Store *store, const Conversion *conversion, Id from, Id *after,
                          Progress *progress, GError **error)
{
    const Value *name = VALUES(as_text(conversion->name));
    bool is_wanted = false;
    *after = from;
    *progress = (Progress){0};
    if (!records_exist(store->sql, "FROM conversion WHERE name = ?", name, &is_wanted, error))
        return false;
    return !is_wanted ||
           (conversion->step(store, after, progress, error) &&
            (progress->more ||
             sql_run(store->sql, "DELETE FROM conversion WHERE name = ?", name, error)));
}

bool conversions_run(Store *store, GError **error)
{
    for (const Conversion *each = CONVERSIONS; each < CONVERSIONS + G_N_ELEMENTS(CONVERSIONS);
         each++) {
        Progress progress = {.more = true};
        Id after = {0};
        for (int64_t done = 0; progress.more; done += progress.count) {
            const Id from = after;
            if (!STORE_TRANSACT(store, error, convert_batch, each, from, &after, &progress))
                return false;
            progress_show(each->doing, done + progress.count, 0);
        }
        progress_end();
    }
    return true;
}
