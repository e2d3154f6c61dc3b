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
    {"keyed", &schema_bool, FALSE, "a report or a question counts only with the run's key"},
    {"log_files", &schema_text_list, FALSE, "globs for the files that it logs to"},
    {"log", SCHEMA_LIST_OF(SCHEMA_RECORD_OF(log_fields)), FALSE,
     "what the lines of JSON that the harness writes say about calls"},
    {0},
};
const Schema witness_schema = {.kind = SCHEMA_RECORD, .fields = witness_fields};

WitnessSection witness_section_read(Arena *arena, const cJSON *json)
{
    return (WitnessSection){
        .keyed = json_true(json, "keyed"),
        .log_files = arena_read_texts(arena, json_member(json, "log_files")),
        .log = arena_read_list(arena, json_member(json, "log"), sizeof(LogRule), read_log_rule),
    };
}
