#include "profile/complaints_section.h"

static const SchemaField request_fields[] = {
    {"send", &schema_text, TRUE, "a line for the harness's input"},
    {"until", &schema_text, TRUE, "text in the last line of its reply"},
    {0},
};

static void read_request(Arena *arena, const cJSON *json, void *item)
{
    *(ComplaintRequest *)item =
        (ComplaintRequest){json_text(json, "send"), json_text(json, "until")};
}

static const SchemaField pattern_fields[] = {
    {"match", &schema_pattern, TRUE, "a pattern, with any of the groups file, line, place and why"},
    {"files", &schema_pattern, FALSE, "a pattern for the paths that it can be about"},
    {"scope", SCHEMA_CHOICE_OF(policy_scope_names), FALSE, "whose files it can be about"},
    {"why", &schema_text, FALSE, "what the user is told, before the harness's own words"},
    {"frontend", SCHEMA_CHOICE_OF(frontend_names), FALSE, "the only front end for which it holds"},
    {0},
};

static void read_pattern(Arena *arena, const cJSON *json, void *item)
{
    const char *frontend = json_text(json, "frontend");
    *(Complaint *)item = (Complaint){
        .match = json_text(json, "match"),
        .files = json_text(json, "files"),
        .scope = policy_scope_read(json),
        .why = json_text(json, "why"),
        .frontend = frontend ? frontend_from_name(frontend) : FRONTEND_NONE,
    };
}

static const SchemaField complaints_fields[] = {
    {"files", &schema_pattern, FALSE, "it is asked only if a target has a file with such a path"},
    {"args", &schema_text_list, FALSE, "its arguments, in place of those of `protocol`"},
    {"env", &schema_text_map, FALSE, "more environment variables"},
    {"requests", SCHEMA_LIST_OF(SCHEMA_RECORD_OF(request_fields)), FALSE, "what it is asked"},
    {"patterns", SCHEMA_LIST_OF(SCHEMA_RECORD_OF(pattern_fields)), TRUE,
     "what it says of a file that it does not apply"},
    {0},
};
const Schema complaints_schema = {.kind = SCHEMA_RECORD, .fields = complaints_fields};

ComplaintsSection complaints_section_read(Arena *arena, const cJSON *json)
{
    return (ComplaintsSection){
        .files = json_text(json, "files"),
        .args = arena_read_texts(arena, json_member(json, "args")),
        .env = arena_read_map(arena, json_member(json, "env")),
        .requests = arena_read_list(arena, json_member(json, "requests"), sizeof(ComplaintRequest),
                                    read_request),
        .patterns =
            arena_read_list(arena, json_member(json, "patterns"), sizeof(Complaint), read_pattern),
    };
}
