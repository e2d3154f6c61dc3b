#include "profile/witness_section.h"

#include "base/text.h"

static const SchemaField log_fields[] = {
    {"call_id", &schema_text, TRUE, "the dotted path of the call's id"},
    {"tool", &schema_pattern, FALSE, "a pattern for the name of the call's tool"},
    {"when", SCHEMA_MAP_OF(&schema_pattern), TRUE, "patterns for the JSON at dotted paths"},
    {"unless", SCHEMA_MAP_OF(&schema_pattern), FALSE, "the same, for lines to pass over"},
    {"means", SCHEMA_CHOICE("ran", "refused", "watched"), TRUE, "what such a line shows"},
    {"by", SCHEMA_CHOICE_OF(decider_names + 1), FALSE, "who decided"},
    {0},
};

static void read_log_rule(Arena *arena, const cJSON *json, void *item)
{
    *(LogRule *)item = (LogRule){
        .tool = json_text(json, "tool"),
        .call_id = json_text(json, "call_id"),
        .when = arena_read_map(arena, json_member(json, "when")),
        .unless = arena_read_map(arena, json_member(json, "unless")),
        .claim = (Claim)text_index(claim_names, json_text(json, "means")),
        .decider = text_choice(decider_names, json_text(json, "by")),
    };
}

static const SchemaField witness_fields[] = {
    {"keys", SCHEMA_RANGE(0, 100), FALSE,
     "how often it asks for the key that reports and questions then need"},
    {"log_files", &schema_text_list, FALSE, "globs for where it logs when it runs in a terminal"},
    {"log", SCHEMA_LIST_OF(SCHEMA_RECORD_OF(log_fields)), FALSE,
     "what the lines of JSON that the harness prints say about calls"},
    {0},
};
const Schema witness_schema = {.kind = SCHEMA_RECORD, .fields = witness_fields};

WitnessSection witness_section_read(Arena *arena, const cJSON *json)
{
    return (WitnessSection){
        .keyed = json_member(json, "keys") != NULL,
        .keys = (int)json_int(json, "keys", 0),
        .log_files = arena_read_texts(arena, json_member(json, "log_files")),
        .log = arena_read_list(arena, json_member(json, "log"), sizeof(LogRule), read_log_rule),
    };
}
