#include "profile/starter_section.h"

static const SchemaField starter_fields[] = {
    {"match", &schema_pattern, TRUE, "a pattern for a rule, whose named groups become examples"},
    {"json", &schema_bool, FALSE, "the pattern is for the rule as JSON, as a lock holds it"},
    {"scope", SCHEMA_CHOICE_OF(policy_scope_names), FALSE, "whose rules it is for"},
    {"file", &schema_text, FALSE, "text for a file at {{path}}"},
    {"step", SCHEMA_MAP_OF(&schema_any), TRUE, "the step that meets the rule"},
    {0},
};
const Schema starter_rule_schema = {.kind = SCHEMA_RECORD, .fields = starter_fields};

void starter_rule_read(Arena *arena, const cJSON *json, void *item)
{
    *(StarterRule *)item = (StarterRule){
        .match = json_text(json, "match"),
        .json = json_true(json, "json"),
        .scope = policy_scope_read(json),
        .file = json_text(json, "file"),
        .step = json_member(json, "step"),
    };
}
