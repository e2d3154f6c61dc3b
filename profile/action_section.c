#include "profile/action_section.h"

static const SchemaField call_fields[] = {
    {"tool", &schema_text, TRUE, "the name of the tool to call"},
    {"group", &schema_text, FALSE, "its namespace, in an API that has them"},
    {"arguments", SCHEMA_MAP_OF(&schema_any), FALSE, "its arguments"},
    {"input", &schema_text, FALSE, "its input, for a free-form tool"},
    {"named", SCHEMA_MAP_OF(&schema_any), FALSE, "other arguments for a subagent named {{agent}}"},
    {0},
};
const Schema call_schema = {.kind = SCHEMA_RECORD, .fields = call_fields};

static const SchemaField variant_fields[] = {
    {"escalate", SCHEMA_MAP_OF(&schema_any), FALSE, "arguments that each ask to leave the sandbox"},
    {"directory", &schema_text, FALSE, "the argument that names the folder to run in"},
    {0},
};
static const Schema variant_schema = {
    .kind = SCHEMA_RECORD, .fields = variant_fields, .item = &call_schema};

static const SchemaField rendering_fields[] = {
    {"only", &schema_pattern, FALSE, "a pattern that the tool's name must fit, once filled in"},
    {"escalate", SCHEMA_MAP_OF(&schema_any), FALSE, "arguments that ask to leave the sandbox"},
    {"directory", &schema_text, FALSE, "the argument that names the folder to run in"},
    {"unlisted", &schema_bool, FALSE, "it can be called even when a request does not offer it"},
    {"read_first", &schema_bool, FALSE, "a file that exists must be read before this"},
    {"sandboxed", &schema_bool, FALSE, "the harness's sandbox, when on, confines it"},
    {"tls", &schema_bool, FALSE, "it insists on https, so {{web}} is served that way"},
    {"background", &schema_bool, FALSE, "it returns while the subagent is still at work"},
    {"finish", &call_schema, FALSE, "the call with which a subagent must end"},
    {"variants", SCHEMA_LIST_OF(&variant_schema), FALSE,
     "calls that do the same, which are recognised in traces but never sent"},
    {0},
};
const Schema rendering_schema = {
    .kind = SCHEMA_RECORD, .fields = rendering_fields, .item = &call_schema};

void rendering_read(Arena *arena, const cJSON *json, void *item)
{
    *(Rendering *)item = (Rendering){
        .tool = json_text(json, "tool"),
        .group = json_text(json, "group"),
        .arguments = json_member(json, "arguments"),
        .input = json_text(json, "input"),
        .only = json_text(json, "only"),
        .escalate = json_member(json, "escalate"),
        .named = json_member(json, "named"),
        .directory = json_text(json, "directory"),
        .unlisted = json_true(json, "unlisted"),
        .read_first = json_true(json, "read_first"),
        .sandboxed = json_true(json, "sandboxed"),
        .tls = json_true(json, "tls"),
        .background = json_true(json, "background"),
        .finish = arena_read(arena, json_member(json, "finish"), sizeof(Rendering), rendering_read),
        .variants = arena_read_list(arena, json_member(json, "variants"), sizeof(Rendering),
                                    rendering_read),
    };
}
