#include "processor/transactions/clinical/acknowledge.h"

#include "common/base/text.h"
#include "processor/store/clinical/alerts.h"
#include "processor/store/tenant/catalogue.h"

/* A link must fit in an SMS, so it has 64 bits of the id and 80 of signature. */
#define LINK_ID_LENGTH 16
#define LINK_SIGNATURE_LENGTH 20
/* So that an ACK which is sent twice does not go on to the next alert. */
#define ACKNOWLEDGED_LATELY (10 * MINUTE)

bool acknowledge_by_reply(Store *store, const char *phone, ReplyCode code, PagedPhone *paged,
                          GError **error)
{
    g_autoptr(GArray) found =
        alerts_find_by_phone(store, phone, instant_now() - ACKNOWLEDGED_LATELY, error);
    const ClinicalTask *meant = NULL;
    int matches = 0;
    for (guint i = 0; found != NULL && i < found->len; i++) {
        const ClinicalTask *task = &g_array_index(found, ClinicalTask, i);
        const Tenant *tenant = catalogue_tenant(store, task->tenant_id, NULL);
        paged->tenant = !paged->was_paged || paged->tenant == tenant ? tenant : NULL;
        paged->was_paged = true;
        Id id = clinical_task_row_id(task);
        if (code.text[0] != '\0' && !text_equal(code.text, reply_code_of(&id).text))
            continue;
        meant = task;
        matches++;
    }
    if (matches != 1)
        return found != NULL;
    paged->tenant = catalogue_tenant(store, meant->tenant_id, NULL);
    paged->acknowledged = true;
    return alerts_mark_acknowledged(store, meant, "a reply", error);
}

static char *sign(const Store *store, const char *id)
{
    g_autoptr(GBytes) start = text_to_bytes(g_strndup(id, LINK_ID_LENGTH));
    Id signature = digest_id(vault_hash(&store->vault, "link", "alert", start));
    return g_strdup_printf("%.*s%.*s", LINK_ID_LENGTH, id, LINK_SIGNATURE_LENGTH, signature.text);
}

char *acknowledge_link(const Store *store, const Id *id)
{
    const char *public_url = store->config->public_url;
    g_autofree char *signed_id = sign(store, id->text);
    return public_url != NULL ? g_build_path("/", public_url, ACK_PATH, signed_id, NULL) : NULL;
}

bool acknowledge_by_link(Store *store, const char *signed_id, bool acknowledges, AlertState *state,
                         GError **error)
{
    g_autofree char *expected = sign(store, signed_id);
    if (!crypto_same_text(expected, signed_id))
        return fail(error, ERROR_MISSING, "the link is not valid");
    g_autofree char *digits = g_strndup(signed_id, LINK_ID_LENGTH);
    g_autoptr(GArray) found = alerts_find_by_prefix(store, digits, error);
    if (found == NULL)
        return false;
    if (found->len == 0)
        return fail(error, ERROR_MISSING, "the link is not valid");

    const ClinicalTask *task = &g_array_index(found, ClinicalTask, 0);
    Alert alert;
    if ((acknowledges && !alerts_mark_acknowledged(store, task, "the link", error)) ||
        !alerts_lock(store, task, &alert, NULL, error))
        return false;
    *state = alert.state;
    return true;
}
