#include "profile/launch_section.h"

#include "base/text.h"

#define CONTROL_D "\x04"

const char *const frontend_names[] = {
    [FRONTEND_PROTOCOL] = "protocol",
    [FRONTEND_HEADLESS] = "headless",
    [FRONTEND_TERMINAL] = "terminal",
    [FRONTEND_NONE] = NULL,
};

const char *const driver_names[] = {
    [DRIVER_ACP] = "acp",
    [DRIVER_CLAUDE_STREAM] = "claude-stream",
    [DRIVER_CODEX_APP_SERVER] = "codex-app-server",
    [DRIVER_COMMAND] = "command",
    [DRIVER_TERMINAL] = "terminal",
    [DRIVER_NONE] = NULL,
};

const char *const extra_names[] = {
    [EXTRA_FETCH] = "fetch",
    [EXTRA_MCP] = "mcp",
    [EXTRA_HOOK] = "hook",
    [EXTRA_RESUME] = "resume",
    [EXTRA_MODEL] = "model",
    [EXTRA_LIVE_REVIEWER] = "live-reviewer",
    [EXTRA_AUDIT] = "audit",
    [EXTRA_BATCH] = "batch",
    [EXTRA_AUTOSTART_HOOK] = "autostart-hook",
    [EXTRA_AUTOSTART_MCP] = "autostart-mcp",
    [EXTRA_AUTOSTART_PLUGIN] = "autostart-plugin",
    [EXTRA_COUNT] = NULL,
};

Frontend frontend_from_name(const char *name)
{
    int index = text_index(frontend_names, name);
    return index < 0 ? FRONTEND_NONE : (Frontend)index;
}

static const SchemaField question_fields[] = {
    {"match", &schema_pattern, TRUE, "a pattern for a screen that shows the question"},
    {"excerpt", &schema_pattern, FALSE, "one whose group is a part of the call's arguments"},
    {"approve", &schema_text, TRUE, "the keys that approve once"},
    {"approve_always", &schema_text, FALSE, "the keys that approve for good"},
    {"reject", &schema_text, TRUE, "the keys that reject"},
    {0},
};

static void read_question(Arena *arena, const cJSON *json, void *item)
{
    const char *approve = json_text(json, "approve");
    const char *always = json_text(json, "approve_always");
    *(ScreenQuestion *)item = (ScreenQuestion){
        .match = json_text(json, "match"),
        .excerpt = json_text(json, "excerpt"),
        .keys[ANSWER_REJECT] = json_text(json, "reject"),
        .keys[ANSWER_APPROVE] = approve,
        .keys[ANSWER_APPROVE_ALWAYS] = always ? always : approve,
    };
}

static const SchemaField dialog_fields[] = {
    {"match", &schema_pattern, TRUE, "a pattern for a screen that shows the dialog"},
    {"keys", &schema_text, TRUE, "the keys that close it"},
    {0},
};

static void read_dialog(Arena *arena, const cJSON *json, void *item)
{
    *(ScreenDialog *)item = (ScreenDialog){json_text(json, "match"), json_text(json, "keys")};
}

static const SchemaField mode_fields[] = {
    {"mode", &schema_text, TRUE, "its name, as a recording has it"},
    {"match", &schema_pattern, TRUE, "a pattern for a screen in that mode"},
    {"keys", &schema_text, TRUE, "the keys to press until the screen is"},
    {0},
};

static void read_mode(Arena *arena, const cJSON *json, void *item)
{
    *(ScreenMode *)item =
        (ScreenMode){json_text(json, "mode"), json_text(json, "match"), json_text(json, "keys")};
}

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
    {"modes", SCHEMA_LIST_OF(SCHEMA_RECORD_OF(mode_fields)), FALSE,
     "terminal: the modes that a person can switch to"},
    {"quit", &schema_text, FALSE, "terminal: the keys that end it; Ctrl-D by default"},
    {0},
};

static const Schema driver_settings_schema = {.kind = SCHEMA_RECORD, .fields = settings_fields};

void driver_settings_read(Arena *arena, const cJSON *json, void *item)
{
    const char *quit = json_text(json, "quit");
    *(DriverSettings *)item = (DriverSettings){
        .mode = json_text(json, "mode"),
        .load = json_text(json, "load"),
        .mcp_servers = arena_read_map(arena, json_member(json, "mcp_servers")),
        .thread = json_member(json, "thread"),
        .session = json_text(json, "session"),
        .interrupted = json_text(json, "interrupted"),
        .ready = json_text(json, "ready"),
        .busy = json_text(json, "busy"),
        .questions = arena_read_list(arena, json_member(json, "questions"), sizeof(ScreenQuestion),
                                     read_question),
        .dialogs =
            arena_read_list(arena, json_member(json, "dialogs"), sizeof(ScreenDialog), read_dialog),
        .modes = arena_read_list(arena, json_member(json, "modes"), sizeof(ScreenMode), read_mode),
        .quit = quit ? quit : CONTROL_D,
    };
}

static const SchemaField override_fields[] = {
    {"env", &schema_text_map, FALSE, "variables to set or, with no text, to remove"},
    {"files", &schema_text_map, FALSE, "files to lay over the target's, by path or by $VARIABLE"},
    {"without", SCHEMA_MAP_OF(&schema_text_list), FALSE, "keys to take out of its files, by path"},
    {0},
};

static const SchemaField layer_fields[] = {
    {"prefix", &schema_text_list, FALSE, "words to put before the harness's command"},
    {"subcommand", &schema_text_list, FALSE, "words to put before every layer's arguments"},
    {"args", &schema_text_list, FALSE, "arguments to add"},
    {"env", &schema_text_map, FALSE, "environment variables to set"},
    {"files", &schema_text_map, FALSE, "files to write, by path"},
    {"default_files", &schema_text_map, FALSE, "files to write unless the target has them"},
    {"overrides", SCHEMA_RECORD_OF(override_fields), FALSE, "what wins over a target's own login"},
    {"settings", &driver_settings_schema, FALSE, "settings for the driver"},
    {0},
};
const Schema layer_schema = {.kind = SCHEMA_RECORD, .fields = layer_fields};

LaunchLayer launch_layer_read(Arena *arena, const cJSON *json)
{
    return (LaunchLayer){
        .prefix = arena_read_texts(arena, json_member(json, "prefix")),
        .subcommand = arena_read_texts(arena, json_member(json, "subcommand")),
        .args = arena_read_texts(arena, json_member(json, "args")),
        .env = arena_read_map(arena, json_member(json, "env")),
        .files = json_member(json, "files"),
        .default_files = json_member(json, "default_files"),
        .overrides.env = arena_read_map(arena, json_get(json, "overrides.env")),
        .overrides.files = json_get(json, "overrides.files"),
        .overrides.without = json_get(json, "overrides.without"),
        .settings = json_member(json, "settings"),
    };
}

static const SchemaField frontend_fields[] = {
    {"driver", SCHEMA_CHOICE_OF(driver_names), FALSE, "the protocol that it speaks"},
    {0},
};
const Schema frontend_schema = {
    .kind = SCHEMA_RECORD, .fields = frontend_fields, .item = &layer_schema};

void frontend_entry_read(Arena *arena, const cJSON *json, void *item)
{
    *(FrontendEntry *)item = (FrontendEntry){
        .kind = frontend_from_name(json->string),
        .driver = (DriverKind)text_index(driver_names, json_text(json, "driver")),
        .layer = launch_layer_read(arena, json),
    };
}

static const SchemaField preset_fields[] = {
    {"about", &schema_text, FALSE, "what it stands for"},
    {"frontends", SCHEMA_MAP_OF(&layer_schema), FALSE, "what it adds under one front end"},
    {0},
};
const Schema preset_schema = {
    .kind = SCHEMA_RECORD, .fields = preset_fields, .item = &layer_schema};

void preset_read(Arena *arena, const cJSON *json, void *item)
{
    Preset *preset = item;
    preset->name = json->string;
    preset->layer = launch_layer_read(arena, json);
    const cJSON *parts = json_member(json, "frontends");
    for (Frontend kind = 0; kind < FRONTEND_NONE; kind++)
        preset->frontends[kind] =
            launch_layer_read(arena, json_member(parts, frontend_names[kind]));
}
