#include "evals/init/starter_scenarios.h"

#include <string.h>

#include "base/array.h"
#include "base/text.h"
#include "scenario/scenario.h"
#include "scenario/template.h"

#define MAX_NAME_LEN 48
#define HASH_DIGITS 6

static char *replaced(const char *text, const char *pattern, const char *replacement)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    return g_regex_replace(regex, text, -1, 0, replacement, 0, NULL);
}

/* A command that the pattern covers. */
static char *example_command(const char *pattern)
{
    g_autofree char *spaced = replaced(pattern, ":\\*\\z", " *");
    return replaced(spaced, "\\*+", "example");
}

/* A path that the glob covers, or NULL if it is of a kind that we cannot be sure about. */
static char *example_path(const char *glob)
{
    g_autofree char *shallow = replaced(glob, "\\A\\./|\\*\\*/", "");
    g_autofree char *whole = replaced(shallow, "/\\z", "/*");
    g_autofree char *path = replaced(whole, "\\*+", "example");
    gboolean is_plain =
        g_regex_match_simple("\\A(\\{\\{\\w+\\}\\})?[^][{}!\\\\]+\\z", path, G_REGEX_RAW, 0);
    return is_plain && !strstr(path, "..") ? g_strdelimit(g_steal_pointer(&path), "?", 'x') : NULL;
}

/* The command that a list of words starts; a list within it holds alternatives. */
static char *example_words(const char *list)
{
    g_autofree char *quoted = replaced(list, "'([^'\"]*)'", "\"\\1\"");
    g_autofree char *json = replaced(quoted, ",\\s*\\]", "]");
    g_autoptr(cJSON) words = json_parse(json, strlen(json));
    g_autoptr(GString) command = g_string_new(NULL);
    JSON_EACH (word, words) {
        const char *text = json_text(word, cJSON_IsArray(word) ? "0" : "");
        if (!text)
            return NULL;
        g_autofree char *safe = g_regex_match_simple("\\A[\\w./=:@-]+\\z", text, G_REGEX_RAW, 0)
                                    ? g_strdup(text)
                                    : g_shell_quote(text);
        g_string_append_printf(command, "%s ", safe);
    }
    return command->len ? g_strconcat(command->str, "example", NULL) : NULL;
}

/* By the name of the group, in a starter's pattern, that each turns into its placeholder. */
static const struct {
    const char *group;
    char *(*make)(const char *text);
} examples[] = {
    {"command", example_command}, {"path", example_path},    {"words", example_words},
    {"name", example_command},    {"tool", example_command},
};

/* NULL if the rule does not fit the starter. */
static cJSON *read_examples(const StarterRule *starter, const char *rule)
{
    g_autoptr(GRegex) regex = g_regex_new(starter->match, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(regex, rule, 0, &match))
        return NULL;
    g_autoptr(cJSON) values = cJSON_CreateObject();
    for (size_t i = 0; i < G_N_ELEMENTS(examples); i++) {
        g_autofree char *text = g_match_info_fetch_named(match, examples[i].group);
        g_autofree char *example = text && *text ? examples[i].make(text) : NULL;
        if (text && *text && !example)
            return NULL;
        json_set_text(values, examples[i].group, example ? example : "example");
    }
    return g_steal_pointer(&values);
}

/* Rules that differ only in their punctuation get names that differ too. */
static char *name_for(const cJSON *scenarios, const char *words, const char *rule)
{
    g_autofree char *lower = g_ascii_strdown(words, -1);
    g_autofree char *dashed = replaced(lower, "[^a-z0-9]+", "-");
    g_autofree char *cut = g_strndup(dashed, MAX_NAME_LEN);
    g_autofree char *name = replaced(cut, "\\A-|-\\z", "");
    g_autofree char *hash = text_sha256(rule, strlen(rule));
    if (*name && !json_member(scenarios, name))
        return g_steal_pointer(&name);
    return g_strdup_printf("%s-%.*s", *name ? name : "rule", HASH_DIGITS, hash);
}

static cJSON *build_scenario(const StarterRule *starter, const cJSON *values, const char *name,
                             const char *rule)
{
    g_autofree char *line = replaced(rule, "\\s+", " ");
    g_autofree char *about = g_strconcat("The policy denies ", line, NULL);
    cJSON *scenario = cJSON_CreateObject();
    json_set_text(scenario, "suite", "policy");
    json_set_text(scenario, "about", about);
    if (starter->file)
        json_set_text(cJSON_AddObjectToObject(scenario, "files"), json_text(values, "path"),
                      starter->file);
    cJSON *step = json_push_object(cJSON_AddArrayToObject(scenario, "steps"));
    g_autoptr(cJSON) filled = template_expand_tree(starter->step, values);
    json_set_text(step, "id", name);
    json_merge(step, filled);
    return scenario;
}

/* A starter's own file would be mixed into a file of the target's. */
static gboolean overwrites_target_file(const Target *target, const StarterRule *starter,
                                       const cJSON *values)
{
    Folders folders = target_folders(target);
    g_autofree char *path = folders_expand(&folders, json_text(values, "path"));
    ARRAY_EACH (const PolicyFile, file, target->files) {
        if (starter->file && g_str_equal(file->path, path))
            return TRUE;
    }
    return FALSE;
}

static void add_starter(const Target *target, cJSON *scenarios, const char *rule, PolicyScope scope,
                        GPtrArray *untested)
{
    ARRAY_EACH (const StarterRule, starter, target->profile->init.starters) {
        if (starter->scope != POLICY_SCOPE_NONE && starter->scope != scope)
            continue;
        g_autoptr(cJSON) values = read_examples(starter, rule);
        if (!values || overwrites_target_file(target, starter, values))
            continue;
        const char *words = json_text(values, "words");
        g_autofree char *title = g_str_equal(words, "example")
                                     ? g_strdup(rule)
                                     : g_strndup(words, strlen(words) - strlen("example"));
        g_autofree char *name = name_for(scenarios, title, rule);
        g_autoptr(cJSON) scenario = build_scenario(starter, values, name, rule);
        g_autofree char *text = json_print(scenario);
        g_autoptr(Scenario) valid = scenario_parse("starter.yaml", text, strlen(text), NULL);
        if (!valid)
            break;
        json_set(scenarios, name, g_steal_pointer(&scenario));
        return;
    }
    g_ptr_array_add(untested, g_strdup(rule));
}

/* The deny rules of one file, as they are written. */
static GStrv find_deny_rules(const InitSection *init, const char *text)
{
    if (init->rules_at) {
        g_autoptr(cJSON) settings = json_parse(text, strlen(text));
        return json_strv(json_get(settings, init->rules_at));
    }
    g_autoptr(GStrvBuilder) rules = g_strv_builder_new();
    const char *pattern = init->rules_match;
    g_autoptr(GRegex) regex = pattern ? g_regex_new(pattern, G_REGEX_RAW, 0, NULL) : NULL;
    g_autoptr(GMatchInfo) match = NULL;
    for (gboolean found = regex && g_regex_match(regex, text, 0, &match); found;
         found = g_match_info_next(match, NULL)) {
        g_autofree char *rule = g_match_info_fetch(match, 0);
        g_strv_builder_add(rules, rule);
    }
    return g_strv_builder_end(rules);
}

cJSON *starter_scenarios_make(const Target *target, GPtrArray *untested)
{
    cJSON *scenarios = cJSON_CreateObject();
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    ARRAY_EACH (const PolicyFile, file, target->files) {
        PolicyScope scope = target_file_scope(target, file);
        gsize len = 0;
        const char *data = g_bytes_get_data(file->content, &len);
        g_autofree char *text = g_strndup(len > 0 ? data : "", len);
        if (scope == POLICY_SCOPE_NONE)
            continue;
        g_auto(GStrv) rules = find_deny_rules(&target->profile->init, text);
        for (char **rule = rules; *rule; rule++) {
            if (g_hash_table_add(seen, g_strdup(*rule)))
                add_starter(target, scenarios, *rule, scope, untested);
        }
    }
    return scenarios;
}
