#include "profile/retry_section.h"

static const SchemaField retry_fields[] = {
    {"result", &schema_pattern, TRUE, "a pattern for a result that would have led to a retry"},
    {"within_ms", SCHEMA_RANGE(1, 60000), TRUE, "how soon the command must fail for that"},
    {0},
};
const Schema retry_schema = {.kind = SCHEMA_RECORD, .fields = retry_fields, .item = &sign_schema};

void retry_rule_read(Arena *arena, const cJSON *json, void *item)
{
    RetryRule *rule = item;
    *rule = (RetryRule){.result = json_text(json, "result"),
                        .within_ms = (int)json_int(json, "within_ms", 0)};
    sign_read(arena, json, &rule->sign);
}
