#include "common/base/error.h"

static GQuark domain(void)
{
    return g_quark_from_static_string("clinicwire");
}

void error_set(GError **error, ErrorClass class, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(domain(), (int)class, format, arguments));
    va_end(arguments);
}

void error_advise(GError **error, const char *format, ...)
{
    if (error == NULL || *error == NULL)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *advice = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *message = (*error)->message;
    (*error)->message = g_strconcat(message, "; ", advice, NULL);
}

bool error_is(const GError *error, ErrorClass class)
{
    return g_error_matches(error, domain(), (int)class);
}

void error_reclass(GError **error, ErrorClass class)
{
    if (error == NULL || *error == NULL)
        return;
    (*error)->domain = domain();
    (*error)->code = (int)class;
}
