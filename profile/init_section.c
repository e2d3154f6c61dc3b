#include "profile/init_section.h"

static const SchemaField drop_fields[] = {
    {"match", &schema_pattern, TRUE, "a pattern for the dotted path of a setting"},
    {"value", &schema_pattern, FALSE, "a pattern for its JSON; a value that does not fit is kept"},
    {"why", &schema_text, TRUE, "what the user is told"},
    {0},
};

static void read_drop_rule(Arena *arena, const cJSON *json, void *item)
{
    *(DropRule *)item =
        (DropRule){json_text(json, "match"), json_text(json, "value"), json_text(json, "why")};
}

static const SchemaField deny_fields[] = {
    {"at", &schema_text, FALSE, "the dotted path of a list of them, in a JSON file"},
    {"match", &schema_pattern, FALSE, "a pattern for one of them, in any file"},
    {0},
};

static const SchemaField mcp_fields[] = {
    {"at", &schema_text, TRUE, "the dotted path of the servers, by name"},
    {"keep", &schema_text_list, TRUE, "the keys of a server that hold rules"},
    {"address", &schema_text, FALSE, "the key for its URL, if a server must have one"},
    {0},
};

static const SchemaField managed_fields[] = {
    {"match", &schema_pattern, TRUE, "a pattern for the name of a file"},
    {"at", &schema_text, TRUE, "its path once it is deployed, or a folder that ends in /"},
    {0},
};

static void read_managed_place(Arena *arena, const cJSON *json, void *item)
{
    *(NamedText *)item = (NamedText){json_text(json, "match"), json_text(json, "at")};
}

static const SchemaField init_fields[] = {
    {"folder", &schema_text, FALSE, "no longer read"},
    {"variable", &schema_text, FALSE, "no longer read"},
    {"preset", &schema_text, FALSE, "the preset that starts as its terminal UI does"},
    {"drop", SCHEMA_LIST_OF(SCHEMA_RECORD_OF(drop_fields)), FALSE, "settings to leave out"},
    {"keep", &schema_pattern, FALSE, "a pattern for settings that only look like credentials"},
    {"mcp", SCHEMA_RECORD_OF(mcp_fields), FALSE, "what is kept of MCP servers"},
    {"managed", SCHEMA_LIST_OF(SCHEMA_RECORD_OF(managed_fields)), FALSE,
     "where managed files are deployed"},
    {"leave", &schema_text_map, FALSE, "files to say are left, and why"},
    {"rules", SCHEMA_RECORD_OF(deny_fields), FALSE, "no longer read"},
    {"starters", SCHEMA_LIST_OF(&starter_rule_schema), FALSE, "scenarios for them"},
    {0},
};
const Schema init_schema = {.kind = SCHEMA_RECORD, .fields = init_fields};

InitSection init_section_read(Arena *arena, const cJSON *json)
{
    return (InitSection){
        .given = json != NULL,
        .preset = json_text(json, "preset"),
        .drop = arena_read_list(arena, json_member(json, "drop"), sizeof(DropRule), read_drop_rule),
        .keep = json_text(json, "keep"),
        .mcp = {.at = json_text(json, "mcp.at"),
                .keep = arena_read_texts(arena, json_get(json, "mcp.keep")),
                .address = json_text(json, "mcp.address")},
        .managed = arena_read_list(arena, json_member(json, "managed"), sizeof(NamedText),
                                   read_managed_place),
        .leave = arena_read_map(arena, json_member(json, "leave")),
        .starters = arena_read_list(arena, json_member(json, "starters"), sizeof(StarterRule),
                                    starter_rule_read),
    };
}
