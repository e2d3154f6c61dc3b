#include "recorder/import/opencode.h"

#include "base/error.h"

gboolean opencode_read(const char *path, SessionVisitor *visitor, GError **error)
{
    return error_set(error, ERROR_INPUT, "%s is not a transcript", path);
}
