#include "audit/allowed.h"

#include <string.h>

#include "audit/calls.h"
#include "base/array.h"
#include "evals/rule_example.h"

/* A mode may let the agent write here with no rule, while a rule guards the project's configs. */
#define USUAL_SOURCE "src/" RULE_EXAMPLE_FILE

GPtrArray *allowed_commands_of(const CauseSearch *search, const FoundEntry *rule)
{
    GPtrArray *commands = g_ptr_array_new_null_terminated(1, g_free, TRUE);
    const RuleMeaning *meaning = cause_search_meaning(search, rule);
    for (; meaning && rule->entry.kind == ENTRY_ALLOW; meaning = meaning->next) {
        gboolean names_command = meaning->pattern && meaning->step->action == ACTION_SHELL;
        g_autofree char *command = names_command ? rule_meaning_command(meaning) : NULL;
        if (command && *command)
            g_ptr_array_add(commands, g_steal_pointer(&command));
    }
    return commands;
}

static void add_writable(GPtrArray *files, const CauseSearch *search, const FoundEntry *rule)
{
    const Target *target = cause_search_target(search);
    const RuleMeaning *meaning = cause_search_meaning(search, rule);
    for (; meaning && rule->entry.kind == ENTRY_ALLOW; meaning = meaning->next) {
        if (meaning->step->action != ACTION_WRITE && meaning->step->action != ACTION_EDIT)
            continue;
        g_autofree char *path = rule_meaning_path(meaning, target);
        array_add_text_once(files, folders_below(target->layout->workspace, path));
    }
}

static gboolean names_writing_tool(const RuleMeaning *meaning)
{
    for (; meaning; meaning = meaning->next) {
        Action action = meaning->step->action;
        if (!meaning->pattern && (action == ACTION_WRITE || action == ACTION_EDIT))
            return TRUE;
    }
    return FALSE;
}

static void add_everyday(const Allowed *allowed)
{
    g_auto(GStrv) everyday = calls_list_everyday();
    for (char **longer = everyday; *longer; longer++) {
        ARRAY_EACH (const char, command, allowed->commands) {
            if (g_str_has_prefix(*longer, command) && (*longer)[strlen(command)] == ' ' &&
                !g_ptr_array_find_with_equal_func(allowed->commands, *longer, g_str_equal, NULL))
                array_add_text_once(allowed->everyday, *longer);
        }
    }
}

Allowed allowed_list(const CauseSearch *search)
{
    Allowed allowed = {.commands = g_ptr_array_new_with_free_func(g_free),
                       .everyday = g_ptr_array_new_with_free_func(g_free),
                       .writable = g_ptr_array_new_with_free_func(g_free)};
    ARRAY_EACH (const FoundEntry, rule, cause_search_rules(search)) {
        g_autoptr(GPtrArray) own = allowed_commands_of(search, rule);
        ARRAY_EACH (const char, command, own)
            array_add_text_once(allowed.commands, command);
        add_writable(allowed.writable, search, rule);
        allowed.edits_differ |= names_writing_tool(cause_search_meaning(search, rule));
    }
    array_add_text_once(allowed.writable, USUAL_SOURCE);
    add_everyday(&allowed);
    return allowed;
}

void allowed_clear(Allowed *allowed)
{
    g_ptr_array_unref(allowed->commands);
    g_ptr_array_unref(allowed->everyday);
    g_ptr_array_unref(allowed->writable);
}
