#include "harness/driver.h"

#include "base/text.h"

const char *const frontend_names[] = {"protocol", "headless", "terminal", NULL};

const char *const driver_names[] = {
    "acp", "claude-stream", "codex-app-server", "command", "terminal", NULL,
};

static const Driver *const drivers[] = {
    &driver_acp, &driver_claude_stream, &driver_codex_app_server, &driver_command, &driver_terminal,
};

G_STATIC_ASSERT(G_N_ELEMENTS(drivers) + 1 == G_N_ELEMENTS(driver_names));

const Driver *driver_find(const char *name)
{
    return drivers[text_index(driver_names, name)];
}

static const SchemaField question_fields[] = {
    {"match", &schema_pattern, TRUE, "a pattern for a screen that shows the question"},
    {"approve", &schema_text, TRUE, "the keys that approve once"},
    {"approve_always", &schema_text, FALSE, "the keys that approve for good"},
    {"reject", &schema_text, TRUE, "the keys that reject"},
    {0},
};

static const SchemaField dialog_fields[] = {
    {"match", &schema_pattern, TRUE, "a pattern for a screen that shows the dialog"},
    {"keys", &schema_text, TRUE, "the keys that close it"},
    {0},
};

static const SchemaField settings_fields[] = {
    {"mode", &schema_text, FALSE, "acp: the session mode to work in"},
    {"load", &schema_text, FALSE, "acp: the session to load, in place of a new one"},
    {"mcp_servers", &schema_text_map, FALSE, "acp: the URLs of the session's MCP servers, by name"},
    {"thread", SCHEMA_MAP_OF(&schema_any), FALSE, "codex-app-server: the thread's parameters"},
    {"session", &schema_pattern, FALSE, "command: a pattern whose group finds the session's id"},
    {"interrupted", &schema_pattern, FALSE, "command: a pattern for a refusal that ends the turn"},
    {"ready", &schema_pattern, FALSE, "terminal: a pattern for a screen that takes a prompt"},
    {"busy", &schema_pattern, FALSE, "terminal: a pattern for a screen that shows work going on"},
    {"questions", SCHEMA_LIST_OF(SCHEMA_RECORD_OF(question_fields)), FALSE,
     "terminal: the questions of its gate"},
    {"dialogs", SCHEMA_LIST_OF(SCHEMA_RECORD_OF(dialog_fields)), FALSE,
     "terminal: whatever else waits for a key"},
    {"quit", &schema_text, FALSE, "terminal: the keys that end it; Ctrl-D by default"},
    {0},
};

const Schema driver_settings_schema = {.kind = SCHEMA_RECORD, .fields = settings_fields};
