#include "profile/policy_section.h"

#include <string.h>

#include "base/array.h"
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

/* In the order of PolicySearch's bits. */
static const char *const search_names[] = {
    "parents",       "repository", "main_checkout", "main_top",
    "else_main_top", "workspace",  "nearest",       NULL,
};
const Schema policy_search_schema = {.kind = SCHEMA_EITHER,
                                     .item = SCHEMA_CHOICE_OF(search_names),
                                     .other = SCHEMA_LIST_OF(SCHEMA_CHOICE_OF(search_names))};

PolicySearch policy_search_read(const cJSON *json)
{
    guint flags = 0;
    g_auto(GStrv) names = json_strv(json_member(json, "search"));
    for (char **name = names; *name; name++)
        flags |= 1U << text_index(search_names, *name);
    return flags;
}

static const char *const named_from_names[] = {
    [NAMED_FROM_FILE] = "file",
    [NAMED_FROM_GROUP] = "group",
    [NAMED_FROM_WORKSPACE] = "workspace",
    NULL,
};

static const Schema texts_schema = {
    .kind = SCHEMA_EITHER, .item = &schema_text, .other = &schema_text_list};

static const SchemaField match_fields[] = {
    {"kind", SCHEMA_CHOICE_OF(policy_kind_names), FALSE, "what the files are; settings by default"},
    {"holds", &schema_text, FALSE, "the group to look for in each match"},
    {"with", &schema_text, FALSE, "a path that a match must hold"},
    {"holding", &schema_pattern, FALSE, "what a file's text must hold"},
    {"stand_in", &schema_text, FALSE, "the text to take in place of a file's own"},
    {"when", SCHEMA_MAP_OF(&schema_pattern), FALSE, "patterns that values must all fit"},
    {"unless", SCHEMA_MAP_OF(&schema_pattern), FALSE, "patterns that no value may fit"},
    {0},
};
static const Schema match_schema = {.kind = SCHEMA_RECORD, .fields = match_fields};

static const SchemaField named_fields[] = {
    {"at", &texts_schema, FALSE, "dotted paths to what is named; by default the whole text"},
    {"match", &schema_pattern, FALSE, "a pattern whose group is what is named"},
    {"path", &texts_schema, FALSE, "globs, in which {{found}} is what is named; by default that"},
    {"from", SCHEMA_CHOICE_OF(named_from_names), FALSE, "where a relative path starts"},
    {0},
};
static const Schema named_schema = {
    .kind = SCHEMA_RECORD, .fields = named_fields, .item = &match_schema};

static const SchemaField server_fields[] = {
    {"as", &schema_text, TRUE, "the managed file that stands for it"},
    {"at", &schema_text, FALSE, "a dotted path to texts to lay over that file, strongest first"},
    {"joins", &schema_pattern, FALSE, "the keys whose lists add up"},
    {0},
};

static const SchemaField source_fields[] = {
    {"path", &texts_schema, TRUE, "globs, from ~/, /etc/, the workspace or the group's folder"},
    {"scope", SCHEMA_CHOICE_OF(policy_scope_names), FALSE,
     "whose policy it is; the user's by default"},
    {"search", &policy_search_schema, FALSE, "the folders that a relative path starts from"},
    {"names", SCHEMA_LIST_OF(&named_schema), FALSE, "the files that it names"},
    {"ignored", SCHEMA_LIST_OF(&hint_schema), FALSE, "when the harness passes it over, and why"},
    {"only_roots", &schema_bool, FALSE, "it counts only if root alone can change it"},
    {"cut", &schema_text, FALSE, "a dotted path to the list or object that cut_to shortens"},
    {"cut_to", &schema_text, FALSE, "the names of the members to keep, a line each"},
    {"server", SCHEMA_RECORD_OF(server_fields), FALSE, "it is cached server policy"},
    {0},
};
const Schema policy_source_schema = {
    .kind = SCHEMA_RECORD, .fields = source_fields, .item = &match_schema};

static const SchemaField variable_fields[] = {
    {"name", &schema_text, TRUE, "the variable, or several, a line each"},
    {"value", &schema_text, FALSE, "its value in a sandbox; by default the user's own"},
    {"names", SCHEMA_LIST_OF(&named_schema), FALSE, "the files that the JSON in it names"},
    {0},
};
const Schema policy_variable_schema = {.kind = SCHEMA_EITHER,
                                       .item = &schema_text,
                                       .other = &(const Schema){.kind = SCHEMA_RECORD,
                                                                .fields = variable_fields,
                                                                .item = &condition_schema}};

/* The first of `names` is the default. */
static int read_choice(const char *const *names, const cJSON *json, const char *key)
{
    int index = text_index(names, json_text(json, key));
    return MAX(index, 0);
}

static void read_source(Arena *arena, const cJSON *json, void *item)
{
    static char *what_is_named[] = {"{{found}}", NULL};
    const cJSON *paths = json_member(json, "path");
    *(PolicySource *)item = (PolicySource){
        .paths = paths ? arena_read_texts(arena, paths) : what_is_named,
        .search = policy_search_read(json),
        .scope = read_choice(policy_scope_names, json, "scope"),
        .kind = read_choice(policy_kind_names, json, "kind"),
        .holds = json_text(json, "holds"),
        .with = json_text(json, "with"),
        .holding = json_text(json, "holding"),
        .condition = condition_read(arena, json),
        .ignored =
            arena_read_list(arena, json_member(json, "ignored"), sizeof(RecordHint), hint_read),
        .only_roots = json_true(json, "only_roots"),
        .stand_in = json_text(json, "stand_in"),
        .cut = json_text(json, "cut"),
        .cut_to = json_text(json, "cut_to"),
        .server = {json_text(json, "server.as"), json_text(json, "server.at"),
                   json_text(json, "server.joins")},
        .names =
            arena_read_list(arena, json_member(json, "names"), sizeof(PolicySource), read_source),
        .at = arena_read_texts(arena, json_member(json, "at")),
        .match = json_text(json, "match"),
        .from = read_choice(named_from_names, json, "from"),
    };
}

static void read_group(Arena *arena, const cJSON *json, void *item)
{
    *(PolicyGroup *)item = (PolicyGroup){
        json->string, arena_read_list(arena, json, sizeof(PolicySource), read_source)};
}

static void read_variable(Arena *arena, const cJSON *json, void *item)
{
    *(PolicyVariable *)item = (PolicyVariable){
        .name = cJSON_IsString(json) ? json->valuestring : json_text(json, "name"),
        .value = json_text(json, "value"),
        .condition = condition_read(arena, json),
        .names =
            arena_read_list(arena, json_member(json, "names"), sizeof(PolicySource), read_source),
    };
}

PolicySection policy_section_read(Arena *arena, const cJSON *profile)
{
    return (PolicySection){
        .sources = arena_read_list(arena, json_member(profile, "policy"), sizeof(PolicySource),
                                   read_source),
        .groups = arena_read_list(arena, json_member(profile, "policy_groups"), sizeof(PolicyGroup),
                                  read_group),
        .variables = arena_read_list(arena, json_member(profile, "policy_variables"),
                                     sizeof(PolicyVariable), read_variable),
    };
}

const GPtrArray *policy_section_group(const PolicySection *section, const char *name)
{
    ARRAY_EACH (const PolicyGroup, group, section->groups) {
        if (g_strcmp0(group->name, name) == 0)
            return group->sources;
    }
    return NULL;
}

/* Any folders may stand where a placeholder does, except the two that policy/folders.h knows. */
static void add_glob(Arena *arena, GPtrArray *globs, const PolicySource *source, const char *path,
                     PolicyKind kind)
{
    g_autoptr(GRegex) placeholder =
        g_regex_new("\\{\\{(?!home\\}|workspace\\})\\w+\\}\\}", G_REGEX_RAW, 0, NULL);
    char *open =
        arena_keep(arena, g_regex_replace_literal(placeholder, path, -1, 0, "**", 0, NULL), g_free);
    if (kind == POLICY_KIND_SUPPORT || kind == POLICY_KIND_PACKAGE || strcmp(open, "**") == 0)
        return;
    gboolean unplaced = g_str_has_prefix(open, "**/") && *path == '{';
    PolicyGlob glob = {unplaced ? open + strlen("**/") : open, source->scope, kind,
                       unplaced || source->search != 0};
    g_ptr_array_add(globs, g_memdup2(&glob, sizeof glob));
}

static void add_group_globs(Arena *arena, GPtrArray *globs, const PolicySource *source,
                            const char *folder, const GPtrArray *group)
{
    ARRAY_EACH (const PolicySource, inner, group) {
        for (char **path = inner->paths; *path && !inner->holds; path++) {
            g_autofree char *whole =
                strcmp(*path, ".") == 0 ? g_strdup(folder) : g_build_filename(folder, *path, NULL);
            add_glob(arena, globs, source, whole, inner->kind);
        }
    }
}

GPtrArray *policy_section_globs(Arena *arena, const PolicySection *section)
{
    GPtrArray *globs = arena_keep(arena, g_ptr_array_new_with_free_func(g_free),
                                  (GDestroyNotify)g_ptr_array_unref);
    ARRAY_EACH (const PolicySource, source, section->sources) {
        for (char **path = source->paths; *path && !source->server.as; path++) {
            if (source->holds)
                add_group_globs(arena, globs, source, *path,
                                policy_section_group(section, source->holds));
            else
                add_glob(arena, globs, source, *path, source->kind);
        }
    }
    return globs;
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
