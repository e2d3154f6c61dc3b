#include "recorder/tap/sink.h"

static void add_event(TapSink *sink, const char *kind, cJSON *fields)
{
    ledger_add_event(((LedgerSink *)sink)->ledger, kind, fields);
}

static void testify(TapSink *sink, const char *call_id, const Testimony *testimony)
{
    ledger_testify(((LedgerSink *)sink)->ledger, call_id, testimony);
}

LedgerSink ledger_sink(Ledger *ledger)
{
    return (LedgerSink){{add_event, testify}, ledger};
}

void sink_warn(TapSink *sink, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    cJSON *fields = cJSON_CreateObject();
    json_set_text(fields, "message", message);
    sink->event(sink, "warning", fields);
}
