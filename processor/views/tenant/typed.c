#include "processor/views/tenant/typed.h"

bool typed_time(const Args *args, const char *flag, const Tenant *tenant, Instant *at,
                GError **error)
{
    const char *text = args_flag(args, flag);
    if (text == NULL)
        return true;

    Duration age = 0;
    WrittenTime time = {.local = true};
    if (duration_parse(text, &age, NULL))
        *at = MAX(instant_now() - age, 1);
    else if (calendar_parse_date(text, &time.at, NULL) || written_time_parse(text, &time, NULL))
        *at = zone_resolve(tenant != NULL ? tenant->zone : zone_find("UTC", NULL), time);
    else
        return fail(error, ERROR_USAGE,
                    "--%s takes a date (2027-03-10), a time (2027-03-10T06:00Z) or an age (2h)",
                    flag);
    return true;
}

bool typed_number(const Args *args, const char *flag, const Tenant *tenant, Phone *phone,
                  GError **error)
{
    const char *text = args_flag(args, flag);
    *phone = (Phone){0};
    if (text == NULL)
        return true;
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    *phone = phone_read(valid, tenant != NULL ? tenant->region.text : "ZZ");
    if (phone->text[0] != '\0')
        return true;
    error_set(error, ERROR_USAGE, "is not a phone number; write it like +254700000001");
    return args_blame(args, flag, error);
}

bool typed_limit(const Args *args, int64_t *limit, GError **error)
{
    const char *text = args_flag(args, "limit");
    return text == NULL || g_ascii_string_to_signed(text, 10, 1, G_MAXINT, limit, NULL) ||
           fail(error, ERROR_USAGE, "--limit takes a whole number from 1");
}
