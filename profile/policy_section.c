#include "profile/policy_section.h"

#include "base/text.h"

const char *const policy_scope_names[] = {
    [POLICY_SCOPE_USER] = "user",
    [POLICY_SCOPE_PROJECT] = "project",
    [POLICY_SCOPE_MANAGED] = "managed",
    [POLICY_SCOPE_NONE] = NULL,
};

static PolicyScope read_scope(const cJSON *json)
{
    int index = text_index(policy_scope_names, json_text(json, "scope"));
    return index < 0 ? POLICY_SCOPE_NONE : (PolicyScope)index;
}

static const SchemaField policy_fields[] = {
    {"path", &schema_text, TRUE, "a glob, from ~/, /etc/ or the workspace"},
    {"scope", SCHEMA_CHOICE_OF(policy_scope_names), TRUE, "whose policy it is"},
    {0},
};
const Schema policy_glob_schema = {.kind = SCHEMA_RECORD, .fields = policy_fields};

void policy_glob_read(Arena *arena, const cJSON *json, void *item)
{
    *(PolicyGlob *)item = (PolicyGlob){json_text(json, "path"), read_scope(json)};
}

static const SchemaField memory_fields[] = {
    {"path", &schema_text, TRUE, "a glob, from ~/ or the workspace"},
    {"tier", SCHEMA_CHOICE_OF(memory_tier_names + 1), TRUE, "what the files are"},
    {0},
};
const Schema memory_glob_schema = {.kind = SCHEMA_RECORD, .fields = memory_fields};

void memory_glob_read(Arena *arena, const cJSON *json, void *item)
{
    *(MemoryGlob *)item = (MemoryGlob){
        .path = json_text(json, "path"),
        .tier = (MemoryTier)text_index(memory_tier_names, json_text(json, "tier")),
    };
}

static const SchemaField source_fields[] = {
    {"files", &schema_pattern, TRUE, "a pattern for the paths of the files, as in the sandbox"},
    {"list", &schema_text, FALSE, "in JSON: the dotted path of a list of rules; * is any key"},
    {"match", &schema_pattern, FALSE, "in other text: a pattern for one whole rule"},
    {"kind", &schema_pattern, FALSE, "a pattern whose first group tells apart kinds of rule"},
    {"label", &schema_text, FALSE, "the key that names a rule, if that is an object"},
    {"alone", &schema_bool, FALSE, "each can both allow and refuse, as a hook can"},
    {0},
};
const Schema rule_source_schema = {.kind = SCHEMA_RECORD, .fields = source_fields};

void rule_source_read(Arena *arena, const cJSON *json, void *item)
{
    *(RuleSource *)item = (RuleSource){
        .files = json_text(json, "files"),
        .list = json_text(json, "list"),
        .match = json_text(json, "match"),
        .kind = json_text(json, "kind"),
        .label = json_text(json, "label"),
        .alone = json_true(json, "alone"),
    };
}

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
    {"listed_by", SCHEMA_CHOICE_OF(driver_names), FALSE,
     "the driver that can ask the harness for them"},
    {"args", &schema_text_list, FALSE, "arguments for the harness, when it is asked for them"},
    {"env", &schema_text_map, FALSE, "variables that the harness sets for a hook"},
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
        .listed_by = driver ? (DriverKind)text_index(driver_names, driver) : DRIVER_NONE,
        .args = arena_read_texts(arena, json_member(json, "args")),
        .env = arena_read_map(arena, json_member(json, "env")),
    };
    for (int action = 0; action < PROFILE_ACTION_COUNT; action++) {
        const cJSON *input = json_member(json_member(json, "inputs"), action_names[action]);
        hooks.inputs[action] = arena_read(arena, input, sizeof(HookInput), read_hook_input);
    }
    return hooks;
}

static const SchemaField drop_fields[] = {
    {"match", &schema_pattern, TRUE, "a pattern for the dotted path of a setting"},
    {"why", &schema_text, TRUE, "what the user is told"},
    {0},
};

static void read_drop_rule(Arena *arena, const cJSON *json, void *item)
{
    *(DropRule *)item = (DropRule){json_text(json, "match"), json_text(json, "why")};
}

static const SchemaField starter_fields[] = {
    {"match", &schema_pattern, TRUE, "a pattern for a rule, whose named groups become examples"},
    {"scope", SCHEMA_CHOICE_OF(policy_scope_names), FALSE, "whose rules it is for"},
    {"file", &schema_text, FALSE, "text for a file at {{path}}"},
    {"step", SCHEMA_MAP_OF(&schema_any), TRUE, "the step that meets the rule"},
    {0},
};

static void read_starter_rule(Arena *arena, const cJSON *json, void *item)
{
    *(StarterRule *)item = (StarterRule){
        .match = json_text(json, "match"),
        .scope = read_scope(json),
        .file = json_text(json, "file"),
        .step = json_member(json, "step"),
    };
}

static const SchemaField deny_fields[] = {
    {"at", &schema_text, FALSE, "the dotted path of a list of them, in a JSON file"},
    {"match", &schema_pattern, FALSE, "a pattern for one of them, in any file"},
    {0},
};

static const SchemaField init_fields[] = {
    {"folder", &schema_text, FALSE, "the harness's own folder in the home"},
    {"variable", &schema_text, FALSE, "the environment variable that moves that folder"},
    {"preset", &schema_text, FALSE, "the preset that starts as its terminal UI does"},
    {"drop", SCHEMA_LIST_OF(SCHEMA_RECORD_OF(drop_fields)), FALSE, "settings to leave out"},
    {"leave", &schema_text_map, FALSE, "files to say are left, and why"},
    {"rules", SCHEMA_RECORD_OF(deny_fields), FALSE, "where its deny rules are"},
    {"starters", SCHEMA_LIST_OF(SCHEMA_RECORD_OF(starter_fields)), FALSE, "scenarios for them"},
    {0},
};
const Schema init_schema = {.kind = SCHEMA_RECORD, .fields = init_fields};

InitSection init_section_read(Arena *arena, const cJSON *json)
{
    return (InitSection){
        .given = json != NULL,
        .folder = json_text(json, "folder"),
        .variable = json_text(json, "variable"),
        .preset = json_text(json, "preset"),
        .drop = arena_read_list(arena, json_member(json, "drop"), sizeof(DropRule), read_drop_rule),
        .leave = arena_read_map(arena, json_member(json, "leave")),
        .rules_at = json_text(json, "rules.at"),
        .rules_match = json_text(json, "rules.match"),
        .starters = arena_read_list(arena, json_member(json, "starters"), sizeof(StarterRule),
                                    read_starter_rule),
    };
}
