#include "profile/hooks_section.h"

#include "base/text.h"

static const SchemaField input_fields[] = {
    {"tool_name", &schema_text, TRUE, "the tool's name, as hooks are told it"},
    {"tool_input", SCHEMA_MAP_OF(&schema_any), FALSE, "its arguments"},
    {"aliases", &schema_text_list, FALSE, "other names that matchers know it by"},
    {0},
};

static void read_hook_input(Arena *arena, const cJSON *json, void *item)
{
    *(HookInput *)item = (HookInput){
        .tool_name = json_text(json, "tool_name"),
        .tool_input = json_member(json, "tool_input"),
        .aliases = arena_read_texts(arena, json_member(json, "aliases")),
    };
}

static const SchemaField hooks_fields[] = {
    {"events", &schema_text_list, TRUE, "the events whose hooks decide about a tool call"},
    {"beside_question", &schema_text_list, FALSE,
     "those whose hooks run while the person is asked"},
    {"prompt_events", &schema_text_list, FALSE, "the events whose hooks can block a prompt"},
    {"skipped_in", SCHEMA_CHOICE_OF(frontend_names), FALSE,
     "a front end that runs none of `events`"},
    {"listed_by", SCHEMA_CHOICE_OF(driver_names), FALSE,
     "the driver that can ask the harness for them"},
    {"args", &schema_text_list, FALSE, "arguments for the harness, when it is asked for them"},
    {"env", &schema_text_map, FALSE, "variables that the harness sets for a hook"},
    {"plugin_manifest", &schema_text, FALSE, "the file that makes a folder a plugin"},
    {"plugin_env", &schema_text_map, FALSE,
     "further variables for a plugin's hook, with {{plugin}}"},
    {"plugin_texts", &schema_text_map, FALSE, "what stands for ${NAME} in its command, likewise"},
    {"inputs", SCHEMA_MAP_OF(SCHEMA_RECORD_OF(input_fields)), TRUE,
     "what a hook is told about each action"},
    {0},
};

const Schema hooks_schema = {.kind = SCHEMA_RECORD, .fields = hooks_fields};

HooksSection hooks_section_read(Arena *arena, const cJSON *json)
{
    const char *driver = json_text(json, "listed_by");
    HooksSection hooks = {
        .given = json != NULL,
        .events = arena_read_texts(arena, json_member(json, "events")),
        .beside_question = arena_read_texts(arena, json_member(json, "beside_question")),
        .prompt_events = arena_read_texts(arena, json_member(json, "prompt_events")),
        .skipped_in = frontend_from_name(json_text(json, "skipped_in")),
        .listed_by = driver ? (DriverKind)text_index(driver_names, driver) : DRIVER_NONE,
        .args = arena_read_texts(arena, json_member(json, "args")),
        .env = arena_read_map(arena, json_member(json, "env")),
        .plugin_manifest = json_text(json, "plugin_manifest"),
        .plugin_env = arena_read_map(arena, json_member(json, "plugin_env")),
        .plugin_texts = arena_read_map(arena, json_member(json, "plugin_texts")),
    };
    for (int action = 0; action < PROFILE_ACTION_COUNT; action++) {
        const cJSON *input = json_member(json_member(json, "inputs"), action_names[action]);
        hooks.inputs[action] = arena_read(arena, input, sizeof(HookInput), read_hook_input);
    }
    return hooks;
}
