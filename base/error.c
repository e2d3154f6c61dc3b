#include "base/error.h"

#include <errno.h>

GQuark error_quark(void)
{
    return g_quark_from_static_string("gatepost-error");
}

gboolean error_set(GError **error, ErrorCode code, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_propagate_error(error, g_error_new_valist(GATEPOST_ERROR, code, format, args));
    va_end(args);
    return FALSE;
}

gboolean error_set_errno(GError **error, ErrorCode code, const char *format, ...)
{
    const char *cause = g_strerror(errno);
    va_list args;
    va_start(args, format);
    g_autofree char *context = g_strdup_vprintf(format, args);
    va_end(args);
    return error_set(error, code, "%s: %s", context, cause);
}
