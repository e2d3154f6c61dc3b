/* Targets for the readers of other programs' sessions: transcripts, MCP and ACP. */
#include "base/array.h"
#include "recorder/import/import.h"
#include "recorder/tap/acp_log.h"
#include "recorder/tap/mcp_log.h"
#include "tests/fuzz/fuzz.h"
#include "trace/format.h"

static void check_imported(const Imported *imported, void *data)
{
    g_assert_true(imported->trace ? fuzz_read_trace(imported->trace) : imported->error != NULL);
}

/* Each session is refused with a reason, or becomes a whole trace. */
void fuzz_import(GBytes *input)
{
    g_autofree char *path = fuzz_write("transcript.jsonl", input);
    g_autofree char *wanted = fuzz_path("imported.trace.zst");
    g_autoptr(Importer) importer = importer_new(wanted, check_imported, NULL);
    g_autoptr(GError) error = NULL;
    g_assert_true(importer_add(importer, path, &error) == SESSIONS_READ || error);
}

static void take_event(TapSink *sink, const Event *event)
{
    g_assert_true(event->call_id ||
                  (event->kind != EVENT_TOOL_CALL && event->kind != EVENT_TOOL_RESULT));
    g_autoptr(cJSON) json = event_to_json(event);
    g_free(json_print(json));
}

static void take_testimony(TapSink *sink, const char *call_id, const Testimony *testimony)
{
    g_assert_nonnull(call_id);
}

/* Each line is a message after a mark: ">" from the client, and any other from the server. */
void fuzz_tap(GBytes *input)
{
    TapSink sink = {take_event, take_testimony};
    g_autoptr(Event) start = event_copy(&(Event){.kind = EVENT_START});
    McpLog *mcp = mcp_log_new("stdio", &sink);
    AcpLog *acp = acp_log_new(&sink, &start, g_bytes_get_size(input) % 2);
    g_autoptr(GPtrArray) lines = fuzz_split(input, '\n');
    ARRAY_EACH (GBytes, line, lines) {
        Slice text = slice_of_bytes(line);
        g_autoptr(cJSON) messages = text.len ? jsonrpc_parse(text.data + 1, text.len - 1) : NULL;
        JsonRpcPeer sender = *text.data == '>' ? JSONRPC_CLIENT : JSONRPC_SERVER;
        JSON_EACH (message, messages) {
            mcp_log_message(mcp, &(McpOrigin){"server", "", NULL, sender, 0}, message);
            acp_log_message(acp, sender, message);
        }
    }
    mcp_log_finish(mcp);
    acp_log_finish(acp);
}
