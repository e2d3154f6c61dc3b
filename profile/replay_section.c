#include "profile/replay_section.h"

static const SchemaField option_fields[] = {
    {"names", &schema_text_list, TRUE, "how an option or subcommand is spelled"},
    {"takes", SCHEMA_CHOICE("one", "several"), FALSE, "how many values follow it"},
    {"match", &schema_pattern, FALSE, "a pattern for the values that count"},
    {"args", &schema_text_list, FALSE, "what a replay passes in its place, with {{value}}"},
    {"frontend", SCHEMA_CHOICE_OF(frontend_names), FALSE, "the front end that it stands for"},
    {"overrides", &schema_bool, FALSE, "its front end wins over that of other options"},
    {0},
};

static void read_option(Arena *arena, const cJSON *json, void *item)
{
    ReplayOption *option = item;
    *option = (ReplayOption){
        .names = arena_read_texts(arena, json_member(json, "names")),
        .match = json_text(json, "match"),
        .args = arena_read_texts(arena, json_member(json, "args")),
        .frontend = frontend_from_name(json_text(json, "frontend")),
        .overrides = json_true(json, "overrides"),
    };
    if (json_member(json, "takes"))
        option->takes = json_is(json, "takes", "one") ? TAKES_ONE : TAKES_SEVERAL;
}

static const SchemaField replay_fields[] = {
    {"varies", SCHEMA_LIST_OF(&schema_pattern), FALSE, "text that differs from run to run"},
    {"names", SCHEMA_LIST_OF(&schema_pattern), FALSE, "patterns that capture a run-time name"},
    {"stopped", &schema_pattern, FALSE, "its word, in a result, that its sandbox stopped the call"},
    {"commands", &schema_pattern, FALSE, "captures a slash command that may change the policy"},
    {"options", SCHEMA_LIST_OF(SCHEMA_RECORD_OF(option_fields)), FALSE, "those that set policy"},
    {0},
};
const Schema replay_schema = {.kind = SCHEMA_RECORD, .fields = replay_fields};

ReplaySection replay_section_read(Arena *arena, const cJSON *json)
{
    return (ReplaySection){
        .varies = arena_read_texts(arena, json_member(json, "varies")),
        .names = arena_read_texts(arena, json_member(json, "names")),
        .stopped = json_text(json, "stopped"),
        .commands = json_text(json, "commands"),
        .options =
            arena_read_list(arena, json_member(json, "options"), sizeof(ReplayOption), read_option),
    };
}
