#include "profile/policy_section.h"

#include "base/text.h"

const char *const policy_scope_names[] = {
    [POLICY_SCOPE_USER] = "user",
    [POLICY_SCOPE_PROJECT] = "project",
    [POLICY_SCOPE_MANAGED] = "managed",
    [POLICY_SCOPE_NONE] = NULL,
};

const char *const policy_kind_names[] = {
    [POLICY_KIND_SETTINGS] = "settings", [POLICY_KIND_RULES] = "rules",
    [POLICY_KIND_HOOKS] = "hooks",       [POLICY_KIND_AGENT] = "agent",
    [POLICY_KIND_SKILL] = "skill",       [POLICY_KIND_PLUGIN] = "plugin",
    [POLICY_KIND_INDEX] = "index",       [POLICY_KIND_SUPPORT] = "support",
    [POLICY_KIND_PACKAGE] = "package",   NULL,
};

PolicyScope policy_scope_read(const cJSON *json)
{
    int index = text_index(policy_scope_names, json_text(json, "scope"));
    return index < 0 ? POLICY_SCOPE_NONE : (PolicyScope)index;
}

static const SchemaField policy_fields[] = {
    {"path", &schema_text, TRUE, "a glob, from ~/, /etc/ or the workspace"},
    {"scope", SCHEMA_CHOICE_OF(policy_scope_names), TRUE, "whose policy it is"},
    {"kind", SCHEMA_CHOICE_OF(policy_kind_names), FALSE, "what the files are; settings by default"},
    {0},
};
const Schema policy_glob_schema = {.kind = SCHEMA_RECORD, .fields = policy_fields};

void policy_glob_read(Arena *arena, const cJSON *json, void *item)
{
    int kind = text_index(policy_kind_names, json_text(json, "kind"));
    *(PolicyGlob *)item =
        (PolicyGlob){json_text(json, "path"), policy_scope_read(json), MAX(kind, 0)};
}

static const SchemaField memory_fields[] = {
    {"path", &schema_text, TRUE, "a glob, from ~/ or the workspace"},
    {"tier", SCHEMA_CHOICE_OF(memory_tier_names + 1), TRUE, "what the files are"},
    {0},
};
const Schema memory_glob_schema = {.kind = SCHEMA_RECORD, .fields = memory_fields};

void memory_glob_read(Arena *arena, const cJSON *json, void *item)
{
    *(MemoryGlob *)item = (MemoryGlob){
        .path = json_text(json, "path"),
        .tier = (MemoryTier)text_index(memory_tier_names, json_text(json, "tier")),
    };
}
