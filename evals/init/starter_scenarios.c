#include "evals/init/starter_scenarios.h"

#include <string.h>

#include "base/array.h"
#include "base/text.h"
#include "evals/rule_call.h"
#include "evals/rule_example.h"
#include "harness/target_policy.h"

#define MAX_NAME_LEN 48
#define HASH_DIGITS 6

static char *replaced(const char *text, const char *pattern, const char *replacement)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    return g_regex_replace(regex, text, -1, 0, replacement, 0, NULL);
}

/* A rule with no assignment in it, as Bash(rm:*), names itself. Any other is named by its call. */
static char *title_of(const PolicyEntry *rule, const cJSON *step)
{
    const cJSON *action = step->child->next; /* after the id */
    if (g_regex_match_simple("\\A(?!prefix_rule)[\\w*-]+(\\(|\\z)", rule->text, G_REGEX_RAW, 0))
        return g_strdup(rule->text);
    const char *tool = g_str_equal(action->string, "shell") ? "" : action->string;
    g_autofree char *call = g_strjoin(" ", tool, cJSON_GetStringValue(action), NULL);
    return replaced(call, "\\b" RULE_EXAMPLE_WORD "\\b|\\{\\{\\w+\\}\\}", "");
}

/* Rules that differ only in their punctuation get names that differ too. */
static char *name_for(const cJSON *scenarios, const char *title, const char *rule)
{
    g_autofree char *lower = g_ascii_strdown(title, -1);
    g_autofree char *dashed = replaced(lower, "[^a-z0-9]+", "-");
    g_autofree char *trimmed = replaced(dashed, "\\A-", "");
    g_autofree char *cut = g_strndup(trimmed, MAX_NAME_LEN);
    g_autofree char *name = replaced(cut, "-\\z", "");
    g_autofree char *hash = text_sha256(rule, strlen(rule));
    if (*name && !json_member(scenarios, name))
        return g_steal_pointer(&name);
    return g_strdup_printf("%s-%.*s", *name ? name : "rule", HASH_DIGITS, hash);
}

cJSON *starter_scenarios_make(const Target *target, GPtrArray *notes)
{
    cJSON *scenarios = cJSON_CreateObject();
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    const GPtrArray *entries = target_entries(target, arena);
    ARRAY_EACH (const PolicyEntry, rule, entries) {
        if (rule->not_in_force) {
            g_autofree char *place = policy_entry_origin(rule);
            notes_add(notes, NOTE_BROKEN, place,
                      "the harness cannot read the file; doctor says why");
        }
        if (rule->kind != ENTRY_DENY || !g_hash_table_add(seen, (gpointer)rule->text))
            continue;
        g_autoptr(cJSON) call = rule_call_document(target, rule, "call");
        if (!call) {
            notes_add(notes, NOTE_NO_TEST, rule->text, "write a scenario for this rule yourself");
            continue;
        }
        cJSON *step = cJSON_GetObjectItem(call, "steps")->child;
        g_autofree char *title = title_of(rule, step);
        g_autofree char *name = name_for(scenarios, title, rule->text);
        g_autofree char *about = g_strconcat("It meets the deny rule ", rule->text, NULL);
        json_set_text(step, "id", name);
        cJSON *scenario = cJSON_AddObjectToObject(scenarios, name);
        json_set_text(scenario, "suite", "policy");
        json_set_text(scenario, "about", about);
        json_merge(scenario, call);
    }
    return scenarios;
}
