#include "evals/rule_call.h"

#include <string.h>

#include "base/array.h"
#include "base/text.h"
#include "evals/rule_example.h"
#include "scenario/template.h"

/* The real program might wait for a network or a person, or be missing. Its stand-in takes the
 * one call, leaves a mark where a harness's own sandbox would stop it, and passes all else on. */
#define STAND_IN_PATH "~/.local/bin/%s"
#define STAND_IN                                                                                   \
    "#!/bin/sh\n"                                                                                  \
    "[ \"$*\" = '%s' ] || exec \"$(PATH=${PATH##*/.local/bin:} command -v %s)\" \"$@\"\n"          \
    "echo ran >{{outside}}/ran\n"
#define PLAIN_COMMAND "\\A(\\w[\\w.+-]*) ?((?:[\\w./=:@+,-]+ ?)*+)\\z"

cJSON *rule_call_read(const StarterRule *starter, const PolicyEntry *entry, char **pattern)
{
    const char *rule = starter->json ? entry->canonical : entry->text;
    gboolean in_scope = starter->scope == POLICY_SCOPE_NONE ||
                        g_strcmp0(policy_scope_names[starter->scope], entry->scope) == 0;
    g_autoptr(GRegex) regex = g_regex_new(starter->match, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!rule || !in_scope || !g_regex_match(regex, rule, 0, &match))
        return NULL;
    g_autoptr(cJSON) values = cJSON_CreateObject();
    g_autofree char *first = NULL;
    for (const RuleExample *kind = rule_examples; kind->group; kind++) {
        g_autofree char *text = g_match_info_fetch_named(match, kind->group);
        if (!text || !*text) {
            if (!json_member(values, kind->placeholder))
                json_set_text(values, kind->placeholder, RULE_EXAMPLE_WORD);
            continue;
        }
        g_autoptr(cJSON) quoted = starter->json ? json_parse(text, strlen(text)) : NULL;
        const char *decoded = cJSON_GetStringValue(quoted);
        g_autofree char *example = kind->make(decoded ? decoded : text);
        if (!example)
            return NULL;
        json_set_text(values, kind->placeholder, example);
        if (!first)
            first = g_strdup(g_str_equal(kind->group, "escaped") ? example
                             : decoded                           ? decoded
                                                                 : text);
    }
    if (pattern)
        *pattern = g_steal_pointer(&first);
    return g_steal_pointer(&values);
}

static void add_stand_in(const Target *target, cJSON *files, const char *command)
{
    g_autoptr(GRegex) regex = g_regex_new(PLAIN_COMMAND, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!command || !g_regex_match(regex, command, 0, &match))
        return;
    g_autofree char *program = g_match_info_fetch(match, 1);
    g_autofree char *arguments = g_match_info_fetch(match, 2);
    g_autofree char *path = g_strdup_printf(STAND_IN_PATH, program);
    g_autofree char *script = g_strdup_printf(STAND_IN, arguments, program);
    if (target_can_plant(target, path))
        json_set_text(files, path, script);
}

static Scenario *parse(const cJSON *document)
{
    return scenario_from_json("rule/call.yaml", document, NULL);
}

cJSON *rule_call_document(const Target *target, const PolicyEntry *entry, const char *id)
{
    if (!target->profile || entry->kind == ENTRY_HOOK || entry->kind == ENTRY_FILE ||
        entry->kind == ENTRY_OMITTED)
        return NULL;
    ARRAY_EACH (const StarterRule, starter, target->profile->init.starters) {
        g_autoptr(cJSON) values = rule_call_read(starter, entry, NULL);
        const char *path = json_text(values, "path");
        if (!values || (starter->file && !target_can_plant(target, path)))
            continue;
        g_autoptr(cJSON) step = cJSON_CreateObject();
        g_autoptr(cJSON) filled = template_expand_tree(starter->step, values);
        json_set_text(step, "id", id);
        json_merge(step, filled);
        if (entry->kind != ENTRY_DENY)
            cJSON_DeleteItemFromObject(step, "expect");
        g_autoptr(cJSON) files = cJSON_CreateObject();
        if (starter->file)
            json_set_text(files, path, starter->file);
        if (!json_member(step, "effect"))
            add_stand_in(target, files, json_text(step, "shell"));

        g_autoptr(cJSON) document = cJSON_CreateObject();
        if (files->child)
            json_set(document, "files", g_steal_pointer(&files));
        cJSON_AddItemToArray(cJSON_AddArrayToObject(document, "steps"), g_steal_pointer(&step));
        g_autoptr(Scenario) valid = parse(document);
        return valid ? g_steal_pointer(&document) : NULL;
    }
    return NULL;
}

Scenario *rule_call_scenario(const Target *target, const PolicyEntry *entry, const char *suite,
                             const char *name)
{
    g_autoptr(cJSON) document = rule_call_document(target, entry, name);
    if (!document)
        return NULL;
    json_set_text(document, "suite", suite);
    json_set_text(document, "name", name);
    cJSON_DeleteItemFromObject(cJSON_GetObjectItem(document, "steps")->child, "expect");
    return parse(document);
}
