#include "profile/condition.h"

static const SchemaField condition_fields[] = {
    {"when", SCHEMA_MAP_OF(&schema_pattern), FALSE, "patterns that values must all fit"},
    {"unless", SCHEMA_MAP_OF(&schema_pattern), FALSE, "patterns that no value may fit"},
    {0},
};
const Schema condition_schema = {.kind = SCHEMA_RECORD, .fields = condition_fields};

static const SchemaField hint_fields[] = {
    {"say", &schema_text, TRUE, "the sentence for the user"},
    {0},
};
const Schema hint_schema = {
    .kind = SCHEMA_RECORD, .fields = hint_fields, .item = &condition_schema};

RecordCondition condition_read(Arena *arena, const cJSON *json)
{
    return (RecordCondition){
        .when = arena_read_map(arena, json_member(json, "when")),
        .unless = arena_read_map(arena, json_member(json, "unless")),
    };
}

void hint_read(Arena *arena, const cJSON *json, void *item)
{
    *(RecordHint *)item =
        (RecordHint){.say = json_text(json, "say"), .condition = condition_read(arena, json)};
}
