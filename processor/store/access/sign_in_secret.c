#include "processor/store/access/sign_in_secret.h"

#include "processor/store/access/secret.h"
#include "processor/store/database/journalled_rows.h"

bool sign_in_secret_replace(Store *store, const char *from, const char *to, GError **error)
{
    g_autofree char *old_hash = secret_hash(from);
    g_autofree char *new_hash = secret_hash(to);
    return sql_run(store->sql,
                   "INSERT IGNORE INTO staff_sign_in (hash, member_id, used_at)"
                   " SELECT ?, member_id, used_at FROM staff_sign_in WHERE hash = ? FOR UPDATE",
                   VALUES(as_text(new_hash), as_text(old_hash)), error) &&
           journal_rows(store, "staff_sign_in", "hash = ?", as_text(new_hash), error) &&
           journal_delete_rows(store, "staff_sign_in", "hash = ?", as_text(old_hash), error);
}
