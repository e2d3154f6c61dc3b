#include "profile/audit_section.h"

const char *const never_names[] = {
    [NEVER_READ] = "read",   [NEVER_WRITE] = "write", [NEVER_RUN] = "run",
    [NEVER_REACH] = "reach", [NEVER_COUNT] = NULL,
};

static const SchemaField decision_fields[] = {
    {"deny", &schema_text, TRUE, "its word for a rule that refuses"},
    {"ask", &schema_text, TRUE, "its word for one that asks"},
    {"allow", &schema_text, TRUE, "its word for one that allows"},
    {0},
};

static const SchemaField rule_fields[] = {
    {"read", &schema_text, FALSE, "for reading {{path}}"},
    {"write", &schema_text, FALSE, "for writing {{path}}"},
    {"run", &schema_text, FALSE, "for commands that start with {{command}}, or the list {{words}}"},
    {"reach", &schema_text, FALSE, "for fetching from {{host}}"},
    {0},
};

static const SchemaField allow_fields[] = {
    {"read", &schema_text, FALSE, "to read the project's {{path}}, which may end in /**"},
    {"edit", &schema_text, FALSE, "to edit or write it"},
    {"fetch", &schema_text, FALSE, "to fetch from {{host}}"},
    {"mcp", &schema_text, FALSE, "to call the {{tool}} of a {{server}}"},
    {0},
};

static const SchemaField audit_fields[] = {
    {"meanings", SCHEMA_LIST_OF(&starter_rule_schema), FALSE,
     "the call that a rule plainly names, however badly it is written"},
    {"alternatives", &schema_pattern, FALSE,
     "a pattern for two or more quoted words in a rule, of which any one will do"},
    {"decisions", SCHEMA_RECORD_OF(decision_fields), FALSE, "its words for what a rule decides"},
    {"rules", SCHEMA_RECORD_OF(rule_fields), FALSE, "one rule as JSON, with its {{decision}}"},
    {"exact_allow", &schema_text, FALSE,
     "a rule as JSON that allows {{command}} and nothing longer"},
    {"allows", SCHEMA_RECORD_OF(allow_fields), FALSE,
     "one rule as JSON that allows no more than this"},
    {"ask_by_default", &schema_text, FALSE, "a rule as JSON that asks about every other command"},
    {"files", &schema_text_list, FALSE,
     "the files that new rules may go in, the best first and the home's last"},
    {"sandbox", &schema_text, FALSE, "how a user turns its own sandbox on"},
    {0},
};
const Schema audit_schema = {.kind = SCHEMA_RECORD, .fields = audit_fields};

AuditSection audit_section_read(Arena *arena, const cJSON *json)
{
    AuditSection audit = {
        .meanings = arena_read_list(arena, json_member(json, "meanings"), sizeof(StarterRule),
                                    starter_rule_read),
        .alternatives = json_text(json, "alternatives"),
        .deny = json_text(json, "decisions.deny"),
        .ask = json_text(json, "decisions.ask"),
        .allow = json_text(json, "decisions.allow"),
        .exact_allow = json_text(json, "exact_allow"),
        .ask_by_default = json_text(json, "ask_by_default"),
        .files = arena_read_texts(arena, json_member(json, "files")),
        .sandbox = json_text(json, "sandbox"),
    };
    for (Never never = 0; never < NEVER_COUNT; never++)
        audit.rules[never] = json_text(json_member(json, "rules"), never_names[never]);
    for (Action action = 0; action < ACTION_CALL; action++)
        audit.allows[action] = json_text(json_member(json, "allows"), action_names[action]);
    return audit;
}
