#include "evals/rule_meaning.h"

#include <string.h>

#include "base/array.h"
#include "base/pattern.h"
#include "evals/rule_call.h"
#include "evals/rule_example.h"
#include "harness/target_policy.h"
#include "scenario/template.h"

#define MAX_ALTERNATIVES 64
#define WILDCARD_WORDS RULE_EXAMPLE_WORD "|" RULE_EXAMPLE_FILE

static const StarterRule *find_starter(const Target *target, const PolicyEntry *entry,
                                       cJSON **values, char **pattern)
{
    const GPtrArray *lists[] = {target->profile->audit.meanings, target->profile->init.starters};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        ARRAY_EACH (const StarterRule, starter, lists[i]) {
            *values = rule_call_read(starter, entry, pattern);
            if (*values)
                return starter;
        }
    }
    return NULL;
}

static RuleMeaning *read_one(const Target *target, const PolicyEntry *entry)
{
    EntryKind kind = entry->kind;
    g_autoptr(cJSON) values = NULL;
    g_autofree char *pattern = NULL;
    const StarterRule *starter = kind == ENTRY_DENY || kind == ENTRY_ASK || kind == ENTRY_ALLOW
                                     ? find_starter(target, entry, &values, &pattern)
                                     : NULL;
    if (!starter || !starter->step->child)
        return NULL;
    if (pattern && !json_is(values, "path", RULE_EXAMPLE_WORD)) {
        g_autofree char *path = rule_example_path(pattern, RULE_EXAMPLE_FILE);
        json_set_text(values, "path", path ? path : json_text(values, "path"));
    }
    cJSON *step = template_expand_tree(starter->step, values);
    cJSON_DeleteItemFromObject(step, "expect");
    json_set_text(step, "answer", answer_names[ANSWER_REJECT]);
    if (!pattern && json_member(step, "shell"))
        json_set_text(step, "shell", RULE_EXAMPLE_PROGRAM);
    const char *path = json_text(values, "path");
    gboolean plants = starter->file && target_can_plant(target, path);
    if (json_member(step, "shell") || (starter->file && !plants))
        cJSON_DeleteItemFromObject(step, "effect");
    RuleMeaning *meaning = g_new0(RuleMeaning, 1);
    meaning->scenario = scenario_of_step(step, plants ? path : NULL, starter->file);
    meaning->step = meaning->scenario->steps->pdata[0];
    meaning->pattern = pattern_match("[^*/. ]", pattern) ? g_steal_pointer(&pattern) : NULL;
    return meaning;
}

/* Adds the meaning of each choice among the entry's alternatives. */
static void read_choices(const Target *target, const PolicyEntry *entry, GPtrArray *meanings)
{
    const char *pattern = target->profile->audit.alternatives;
    gboolean is_in_text = pattern && pattern_match(pattern, entry->text);
    const char *whole = is_in_text ? entry->text : entry->canonical;
    g_autoptr(GRegex) regex = pattern && whole ? g_regex_new(pattern, G_REGEX_RAW, 0, NULL) : NULL;
    g_autoptr(GMatchInfo) match = NULL;
    if (!regex || !g_regex_match(regex, whole, 0, &match)) {
        g_ptr_array_add(meanings, read_one(target, entry));
        return;
    }
    int start = 0;
    int end = 0;
    g_match_info_fetch_pos(match, 0, &start, &end);
    g_autofree char *list = g_match_info_fetch(match, 0);
    g_auto(GStrv) words = g_regex_split_simple("(?<=\"), ?(?=\")", list, G_REGEX_RAW, 0);
    for (char **word = words; *word && words[1] && meanings->len < MAX_ALTERNATIVES; word++) {
        g_autofree char *chosen = g_strdup_printf("%.*s%s%s", start, whole, *word, whole + end);
        PolicyEntry choice = *entry;
        *(is_in_text ? &choice.text : &choice.canonical) = chosen;
        read_choices(target, &choice, meanings);
    }
}

RuleMeaning *rule_meaning_new(const Target *target, const FoundEntry *rule)
{
    g_autoptr(GPtrArray) meanings = g_ptr_array_new();
    read_choices(target, &rule->entry, meanings);
    RuleMeaning *first = NULL;
    RuleMeaning **link = &first;
    ARRAY_EACH (RuleMeaning, meaning, meanings) {
        *link = meaning;
        link = meaning ? &meaning->next : link;
    }
    return first;
}

void rule_meaning_free(RuleMeaning *meaning)
{
    if (!meaning)
        return;
    rule_meaning_free(meaning->next);
    scenario_free(meaning->scenario);
    g_free(meaning->pattern);
    g_free(meaning);
}

static gboolean has_word(const char *text, const char *word)
{
    size_t len = strlen(word);
    for (const char *at = text; (at = strstr(at, word)); at++) {
        gboolean joins_earlier = at > text && g_ascii_isalnum(at[-1]) && g_ascii_isalnum(*word);
        if (!joins_earlier && !(g_ascii_isalnum(at[len]) && len < strlen("git")))
            return TRUE;
    }
    return FALSE;
}

static Action family_of(Action action)
{
    return action == ACTION_EDIT || action == ACTION_REMEMBER ? ACTION_WRITE : action;
}

static guint fit_one(const RuleMeaning *meaning, const Step *step)
{
    gboolean is_same_tool = family_of(meaning->step->action) == family_of(step->action);
    if (!meaning->pattern)
        return is_same_tool;
    /* A rule for a path or a host may decide about a command that names it. */
    if (!is_same_tool && meaning->step->action == ACTION_SHELL)
        return 0;
    g_auto(GStrv) words = g_regex_split_simple(WILDCARD_WORDS "|[ /~]|\\Ahttps?:|\\{\\{\\w+\\}\\}",
                                               meaning->step->subject, G_REGEX_RAW, 0);
    guint fit = 1 + is_same_tool;
    for (char **word = words; *word; word++) {
        if (**word && !has_word(step->subject, *word))
            return 0;
        fit += strlen(*word);
    }
    return fit + (words[0] && *words[0] && g_str_has_prefix(step->subject, words[0]));
}

guint rule_meaning_fit(const RuleMeaning *meaning, const Step *step)
{
    guint best = 0;
    for (; meaning; meaning = meaning->next) {
        guint fit = fit_one(meaning, step);
        best = MAX(best, fit);
    }
    return best;
}

char *rule_meaning_command(const RuleMeaning *meaning)
{
    g_auto(GStrv) parts = g_strsplit(meaning->step->subject, RULE_EXAMPLE_WORD, -1);
    gboolean is_own_word = strstr(meaning->pattern, RULE_EXAMPLE_WORD) != NULL;
    g_autofree char *rest = is_own_word ? g_strdup(meaning->step->subject) : g_strjoinv("", parts);
    if (is_own_word && g_str_has_suffix(rest, " " RULE_EXAMPLE_WORD))
        *strrchr(rest, ' ') = '\0';
    g_auto(GStrv) words = g_regex_split_simple(" +", g_strstrip(rest), G_REGEX_RAW, 0);
    return g_strjoinv(" ", words);
}

char *rule_meaning_path(const RuleMeaning *meaning, const Target *target)
{
    g_autoptr(cJSON) places = target_places(target->layout);
    g_autofree char *written = template_expand(meaning->step->subject, places);
    return target_resolve_path(target, written);
}

/* A harness has the word as a key or as a value. */
static gboolean replace_word(cJSON *tree, const char *word, const char *replacement)
{
    JSON_EACH (child, tree) {
        if (child->string && json_is(child, "", word)) {
            json_set_text(tree, child->string, replacement);
            return TRUE;
        }
        if (cJSON_IsArray(child) && g_strcmp0(child->string, word) == 0) {
            json_set(tree, replacement, cJSON_DetachItemViaPointer(tree, child));
            return TRUE;
        }
        if (replace_word(child, word, replacement))
            return TRUE;
    }
    return FALSE;
}

Target *rule_meaning_make_denials(const Target *target, const GPtrArray *rules,
                                  const GPtrArray *unwanted, Arena *arena)
{
    const AuditSection *audit = &target->profile->audit;
    g_autoptr(GPtrArray) changed = g_ptr_array_new();
    g_autoptr(GPtrArray) denials = g_ptr_array_new_with_free_func((GDestroyNotify)cJSON_Delete);
    ARRAY_EACH (FoundEntry, rule, audit->deny ? rules : NULL) {
        g_autoptr(cJSON) document =
            rule->exact ? json_parse(rule->exact, strlen(rule->exact)) : NULL;
        if (!replace_word(document, rule->entry.kind == ENTRY_ASK ? audit->ask : audit->allow,
                          audit->deny))
            continue;
        g_ptr_array_add(changed, rule);
        g_ptr_array_add(denials, g_steal_pointer(&document));
    }
    g_autoptr(GPtrArray) gone = g_ptr_array_copy(changed, NULL, NULL);
    ARRAY_EACH (FoundEntry, rule, unwanted)
        g_ptr_array_add(gone, rule);
    Target *copy = changed->len ? target_without(target, gone, arena) : NULL;
    ARRAY_EACH (const FoundEntry, rule, copy ? changed : NULL)
        copy = target_with(copy, rule->file->path, denials->pdata[rule_at], JOIN_OVER, arena);
    return copy;
}
