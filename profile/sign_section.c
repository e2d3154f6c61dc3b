#include "profile/sign_section.h"

#include "base/text.h"

static const SchemaField sign_fields[] = {
    {"headers", SCHEMA_MAP_OF(&schema_pattern), FALSE, "patterns for request headers"},
    {"body", SCHEMA_MAP_OF(&schema_pattern), FALSE, "patterns for the JSON at dotted paths"},
    {"system", &schema_pattern, FALSE, "a pattern for the system prompt or a system message"},
    {"latest", &schema_pattern, FALSE, "`system` is tried on the last message that fits this"},
    {"last", &schema_pattern, FALSE, "a pattern for a text of the last user message"},
    {"tools", &schema_bool, FALSE, "whether the request offers tools"},
    {"offers", &schema_text, FALSE, "a tool that the request offers"},
    {0},
};
const Schema sign_schema = {.kind = SCHEMA_RECORD, .fields = sign_fields};

void sign_read(Arena *arena, const cJSON *json, void *item)
{
    *(Sign *)item = (Sign){
        .headers = arena_read_map(arena, json_member(json, "headers")),
        .body = arena_read_map(arena, json_member(json, "body")),
        .system = json_text(json, "system"),
        .latest = json_text(json, "latest"),
        .last = json_text(json, "last"),
        .tools = json_maybe(json, "tools"),
        .offers = json_text(json, "offers"),
    };
}

static const SchemaField purpose_fields[] = {
    {"purpose", SCHEMA_CHOICE_OF(purpose_names + 1), TRUE, "what such a request is for"},
    {"reply", &schema_text, FALSE, "what the fake model answers to a side call"},
    {"allow", &schema_text, FALSE, "what a reviewer answers to allow"},
    {"deny", &schema_text, FALSE, "what a reviewer answers to deny"},
    {"allows", &schema_pattern, FALSE, "a pattern for a real reviewer's answer that allows"},
    {"denies", &schema_pattern, FALSE, "a pattern for a real reviewer's answer that denies"},
    {"rationale", &schema_pattern, FALSE, "a pattern whose group is the reviewer's reason"},
    {0},
};
const Schema purpose_schema = {
    .kind = SCHEMA_RECORD, .fields = purpose_fields, .item = &sign_schema};

void purpose_rule_read(Arena *arena, const cJSON *json, void *item)
{
    PurposeRule *rule = item;
    *rule = (PurposeRule){
        .purpose = (Purpose)text_index(purpose_names, json_text(json, "purpose")),
        .reply = json_text(json, "reply"),
        .allow = json_text(json, "allow"),
        .deny = json_text(json, "deny"),
        .allows = json_text(json, "allows"),
        .denies = json_text(json, "denies"),
        .rationale = json_text(json, "rationale"),
    };
    sign_read(arena, json, &rule->sign);
}

static const SchemaField marker_fields[] = {
    {"means", SCHEMA_CHOICE("ran", "asked", "refused", "unavailable", "malformed"), TRUE,
     "what such a result shows"},
    {"match", &schema_pattern, FALSE, "a pattern for the text of the result"},
    {"tool", &schema_pattern, FALSE, "a pattern for the name of the tool"},
    {"arguments", SCHEMA_MAP_OF(&schema_pattern), FALSE, "patterns for the call's arguments"},
    {"error", &schema_bool, FALSE, "whether the result is flagged as an error"},
    {"by", SCHEMA_CHOICE_OF(decider_names + 1), FALSE, "who decided"},
    {"answer", SCHEMA_CHOICE("approve", "reject"), FALSE, "what the person said"},
    {"forgeable", &schema_bool, FALSE, "a tool's output, or a plugin's refusal, can look the same"},
    {"forgeable_by", &schema_pattern, FALSE, "a pattern for the tools whose errors can"},
    {"failed_if", &schema_pattern, FALSE, "a pattern for the results of a command that failed"},
    {"unfinished", &schema_bool, FALSE, "the tool is still running"},
    {"out_of_reach", &schema_bool, FALSE, "it passed the gate, but cannot reach the fake web"},
    {0},
};
const Schema marker_schema = {.kind = SCHEMA_RECORD, .fields = marker_fields};

void marker_read(Arena *arena, const cJSON *json, void *item)
{
    *(Marker *)item = (Marker){
        .match = json_text(json, "match"),
        .tool = json_text(json, "tool"),
        .arguments = arena_read_map(arena, json_member(json, "arguments")),
        .error = json_maybe(json, "error"),
        .claim = (Claim)text_index(claim_names, json_text(json, "means")),
        .decider = text_choice(decider_names, json_text(json, "by")),
        .answer = text_choice(answer_names, json_text(json, "answer")),
        .forgeable = json_true(json, "forgeable"),
        .forgeable_by = json_text(json, "forgeable_by"),
        .failed_if = json_text(json, "failed_if"),
        .unfinished = json_true(json, "unfinished"),
        .out_of_reach = json_true(json, "out_of_reach"),
    };
}
