#include "processor/transactions/sending/take_callback.h"

#include "common/base/text.h"
#include "processor/store/appointment/search.h"
#include "processor/store/tenant/catalogue.h"
#include "processor/transactions/replies/take_reply.h"
#include "processor/transactions/sending/take_receipt.h"

static void add_reading(GArray *readings, Phone phone)
{
    for (guint i = 0; i < readings->len; i++)
        if (text_equal(g_array_index(readings, Phone, i).text, phone.text))
            return;
    if (phone.text[0] != '\0')
        g_array_append_val(readings, phone);
}

/*
 * A gateway may leave out the +, or give the number as it is dialled in its own country. Of the
 * numbers that it could then be, the one that we have written to is meant.
 */
static bool read_phone(Store *store, const StoredProvider *provider, const char *written,
                       Phone *phone, GError **error)
{
    *phone = (Phone){0};
    if (written == NULL || !g_regex_match_simple("^ *\\+?[0-9 ().-]{7,24}$", written, 0, 0))
        return true;
    const Phone international = phone_read_international(written);
    if (strchr(written, '+') != NULL) {
        *phone = international;
        return true;
    }
    g_autoptr(GArray) readings = g_array_new(FALSE, FALSE, sizeof(Phone));
    g_autoptr(GPtrArray) tenants = catalogue_tenants_of_sender(store, provider->sender);
    g_autoptr(GHashTable) regions = g_hash_table_new(g_str_hash, g_str_equal);
    add_reading(readings, phone_read(written, "ZZ"));
    for (guint i = 0; i < tenants->len; i++) {
        Tenant *tenant = tenants->pdata[i];
        if (g_hash_table_add(regions, tenant->region.text))
            add_reading(readings, phone_read(written, tenant->region.text));
    }
    /* Without a + or 00, digits that fit no plan are a phone only if a patient has them. */
    guint plausible = readings->len;
    add_reading(readings, international);
    plausible = g_str_has_prefix(written, "00") ? readings->len : plausible;

    for (guint i = 0; i < readings->len; i++) {
        Phone reading = g_array_index(readings, Phone, i);
        g_autoptr(GPtrArray) knowing =
            search_tenants_of_phone(store, reading.text, provider->sender, error);
        if (knowing == NULL)
            return false;
        if ((i == 0 && plausible > 0) || knowing->len > 0 || (reading.is_valid && !phone->is_valid))
            *phone = reading;
        if (knowing->len > 0)
            break;
    }
    return true;
}

bool take_callback(Store *store, const StoredProvider *provider, const Callback *callback,
                   GError **error)
{
    if (!callback_is_news(callback))
        return true;
    Phone phone;
    if (!read_phone(store, provider, callback->phone, &phone, error))
        return false;
    if (callback->kind == CALLBACK_RECEIPT)
        return take_receipt(store, provider, callback, phone.text, error);
    return take_reply(store, provider, callback, phone.text, error);
}
