#include "audit/new_rule.h"

#include <string.h>

#include "base/array.h"
#include "scenario/template.h"

const char *new_rule_choose_file(const Target *target, NewRulePlace place, Arena *arena)
{
    char **globs = target->profile->audit.files;
    while (place == NEW_RULE_IN_HOME && *globs && **globs != '~')
        globs++;
    Folders folders = target_folders(target);
    for (char **glob = globs; *glob; glob++) {
        if (place == NEW_RULE_IN_PROJECT && **glob == '~' && glob != globs)
            break;
        ARRAY_EACH (const PolicyFile, file, target->files) {
            if (!file->not_in_force && folders_match(&folders, *glob, file->path))
                return file->path;
        }
    }
    if (!*globs)
        return NULL;
    g_autoptr(GString) name = g_string_new(*globs);
    g_string_replace(name, ".json*", ".json", 1);
    g_string_replace(name, "*", "gatepost", 1);
    return arena_keep(arena, folders_expand(&folders, name->str), g_free);
}

cJSON *new_rule_command_values(const char *command, const char *decision, const char *priority)
{
    cJSON *values = cJSON_CreateObject();
    g_auto(GStrv) words = g_strsplit(command, " ", -1);
    json_set_strv(values, "list", (const char *const *)words);
    g_autofree char *list = json_print(json_member(values, "list"));
    g_autofree char *escaped = g_regex_escape_string(command, -1);
    g_autofree char *whole = g_strconcat(escaped, "\"", NULL);
    json_set_text(values, "words", list);
    json_set_text(values, "command", command);
    json_set_text(values, "regex", whole);
    json_set_text(values, "decision", decision);
    json_set_text(values, "priority", priority);
    return values;
}

const cJSON *new_rule_fill(const char *template, cJSON *values, Arena *arena)
{
    g_autofree char *text = template ? template_expand(template, values) : NULL;
    cJSON_Delete(values);
    cJSON *document = text ? json_parse(text, strlen(text)) : NULL;
    return document ? arena_keep_json(arena, document) : NULL;
}
