#include "policy/config/formats.h"

ConfigSpan *config_reading_mark(ConfigReading *reading, const cJSON *node, guint line, gsize start,
                                gsize end)
{
    ConfigSpan *span = g_new(ConfigSpan, 1);
    *span = (ConfigSpan){.line = line, .start = start, .name = start, .end = end};
    g_hash_table_insert(reading->spans, (gpointer)node, span);
    return span;
}

cJSON *config_reading_fail(ConfigReading *reading, guint line, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_free(reading->fault);
    reading->fault = g_strdup_vprintf(format, args);
    reading->fault_line = line;
    va_end(args);
    return NULL;
}

GArray *config_reading_offsets(const ConfigReading *reading)
{
    GArray *offsets = g_array_new(FALSE, FALSE, sizeof(gsize));
    for (gsize at = 0; at <= reading->len; at++) {
        if ((reading->text[at] & 0xc0) != 0x80)
            g_array_append_val(offsets, at);
    }
    return offsets;
}
