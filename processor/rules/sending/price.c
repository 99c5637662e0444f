#include "processor/rules/sending/price.h"

#include "common/base/error.h"

#include <inttypes.h>

#define MILLION 1000000
#define AMOUNT "(?<amount>[0-9]{1,6}(\\.[0-9]{1,6})?)"
#define CURRENCY "(?<currency>[A-Za-z]{3})"

bool setting_price(const Setting *setting G_GNUC_UNUSED, const char *text, void *member,
                   GError **error)
{
    Price *price = member;
    if (text == NULL) {
        *price = (Price){0};
        return true;
    }
    g_autoptr(GRegex) form = g_regex_new("^(" AMOUNT " *" CURRENCY "|" CURRENCY " *" AMOUNT ")\\z",
                                         G_REGEX_DUPNAMES, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(form, text, 0, &match))
        return fail(error, ERROR_INVALID,
                    "write an amount and its currency's code, like \"0.80 KES\", with up to six "
                    "digits on each side of the point");
    g_autofree char *amount = g_match_info_fetch_named(match, "amount");
    g_autofree char *typed = g_match_info_fetch_named(match, "currency");
    g_autofree char *currency = g_ascii_strup(typed, -1);
    price->each = (int64_t)(g_ascii_strtod(amount, NULL) * MILLION + 0.5);
    g_strlcpy(price->currency, currency, sizeof price->currency);
    return true;
}

int64_t price_of(const Price *price, int segments)
{
    return price->each * MAX(segments, 1);
}

char *amount_format(int64_t amount, const char *currency)
{
    if (currency == NULL)
        return NULL;
    return g_strdup_printf("%" PRId64 ".%06" PRId64, amount / MILLION, amount % MILLION);
}
