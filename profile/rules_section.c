#include "profile/rules_section.h"

static const SchemaField source_fields[] = {
    {"files", &schema_pattern, TRUE, "a pattern for the paths of the files, as in the sandbox"},
    {"list", &schema_text, FALSE, "in JSON: the dotted path of a list of rules; * is any key"},
    {"match", &schema_pattern, FALSE, "in other text: a pattern for one whole rule"},
    {"kind", &schema_pattern, FALSE, "a pattern whose first group tells apart kinds of rule"},
    {"label", &schema_text, FALSE, "the key that names a rule, if that is an object"},
    {"alone", &schema_bool, FALSE, "each can both allow and refuse, as a hook can"},
    {0},
};
const Schema rule_source_schema = {.kind = SCHEMA_RECORD, .fields = source_fields};

void rule_source_read(Arena *arena, const cJSON *json, void *item)
{
    *(RuleSource *)item = (RuleSource){
        .files = json_text(json, "files"),
        .list = json_text(json, "list"),
        .match = json_text(json, "match"),
        .kind = json_text(json, "kind"),
        .label = json_text(json, "label"),
        .alone = json_true(json, "alone"),
    };
}
