#include "recorder/import/otlp_spans.h"

gboolean otlp_spans_recognises(const cJSON *row)
{
    return FALSE;
}

gboolean otlp_spans_read(Rows *rows, const char *path, SessionVisitor *visitor, GError **error)
{
    return TRUE;
}
