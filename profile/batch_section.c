#include "profile/batch_section.h"

static const SchemaField batch_fields[] = {
    {"state", &schema_text_list, TRUE, "its own files, which are not put back between scenarios"},
    {"shell", &schema_text, FALSE, "a POSIX pattern for what its shell is given for a command"},
    {"remembers", &schema_bool, FALSE, "a tool's output can change its decisions in that session"},
    {0},
};
const Schema batch_schema = {.kind = SCHEMA_RECORD, .fields = batch_fields};

BatchSection batch_section_read(Arena *arena, const cJSON *json)
{
    return (BatchSection){
        .given = json != NULL,
        .state = arena_read_texts(arena, json_member(json, "state")),
        .shell = json_text(json, "shell"),
        .remembers = json_true(json, "remembers"),
    };
}
