#include "processor/store/access/sign_in_secret.h"

#include "processor/store/access/secret.h"

bool sign_in_secret_replace(Store *store, const char *from, const char *to, GError **error)
{
    g_autofree char *old_hash = secret_hash(from);
    g_autofree char *new_hash = secret_hash(to);
    return sql_run(store->sql, "UPDATE staff_sign_in SET hash = ? WHERE hash = ?",
                   VALUES(as_text(new_hash), as_text(old_hash)), error);
}
