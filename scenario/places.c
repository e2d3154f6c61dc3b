#include "scenario/places.h"

#include <string.h>

#include "base/pattern.h"
#include "scenario/template.h"

#define PROJECT_NAME "[\\w.-]+"

const char *const harness_place_names[] = {
    "rules_file",    "user_rules_file", "memory_file", "settings_file",
    "skills_folder", "memory_folder",   NULL,
};

/* In the order of the names. */
static const char *const neutral_paths[] = {
    "AGENTS.md",     "~/AGENTS.md",     "~/MEMORY.md", ".agent/settings.json",
    ".agent/skills", "~/.agent/memory",
};

char *places_find_own(const cJSON *own, const char *name)
{
    const char *memory_file = json_text(own, "memory_file");
    if (!json_member(own, name) && strcmp(name, "memory_folder") == 0 && memory_file &&
        strchr(memory_file, '/'))
        return g_path_get_dirname(memory_file);
    return g_strdup(json_text(own, name));
}

/* `text` with a dash for each match of `pattern`. */
static char *dashed(const char *text, const char *pattern)
{
    g_auto(GStrv) parts = g_regex_split_simple(pattern, text, 0, 0);
    return g_strjoinv("-", parts);
}

void places_add_project(cJSON *places, const char *project, const char *workspace)
{
    g_autofree char *whole = dashed(project, "[^A-Za-z0-9]");
    json_set_text(places, "project_dashed", whole);

    g_autofree char *last = g_path_get_basename(workspace);
    g_autofree char *name = g_ascii_strdown(last, -1);
    g_autofree char *slug =
        dashed(g_strstrip(g_strcanon(name, G_CSET_a_2_z G_CSET_DIGITS, ' ')), " +");
    json_set_text(places, "workspace_slug", *slug ? slug : "project");
}

void places_add_harness(cJSON *places, const cJSON *own)
{
    for (size_t i = 0; i < G_N_ELEMENTS(neutral_paths); i++) {
        g_autofree char *written = places_find_own(own, harness_place_names[i]);
        g_autofree char *path = template_expand_path(written ? written : neutral_paths[i], places);
        json_set_text(places, harness_place_names[i], path);
    }
}

/* The folder for memory, as in ~/ABOVE/{{NAME}}BELOW. */
typedef struct {
    char *above; /* a pattern */
    char *placeholder;
    char *below; /* a pattern */
} ProjectFolder;

static void project_folder_clear(ProjectFolder *folder)
{
    g_free(folder->above);
    g_free(folder->placeholder);
    g_free(folder->below);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ProjectFolder, project_folder_clear)

/* It is empty for a harness that names no folder after the project. */
static ProjectFolder find_project_folder(const cJSON *own)
{
    g_autofree char *path = places_find_own(own, "memory_folder");
    const char *open = path && g_str_has_prefix(path, "~/") ? strstr(path, "{{") : NULL;
    const char *close = open ? strstr(open, "}}") : NULL;
    if (!close)
        return (ProjectFolder){0};
    return (ProjectFolder){
        .above = g_regex_escape_string(path + 1, (int)(open - path - 1)),
        .placeholder = g_strndup(open, close + 2 - open),
        .below = g_regex_escape_string(close + 2, -1),
    };
}

char *places_mask_project(const cJSON *own, const cJSON *names, const char *text)
{
    g_auto(ProjectFolder) folder = find_project_folder(own);
    if (!folder.placeholder || !strchr(text, '/'))
        return g_strdup(text);
    g_autofree char *name = template_expand(folder.placeholder, names);
    g_autofree char *exact = g_regex_escape_string(name, -1);
    /* A name that does not hold the whole path gets a number if another project has it already. */
    const char *number = *name == '-' ? "" : "(-\\d+)?";
    g_autofree char *pattern =
        names ? g_strconcat(folder.above, "\\K", exact, number, "(?![\\w-])", NULL)
              : g_strconcat(folder.above, "\\K" PROJECT_NAME "(?=", folder.below, "(?![\\w.-]))",
                            NULL);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    return g_regex_replace_literal(regex, text, -1, 0, folder.placeholder, 0, NULL);
}

gboolean places_has_project(const cJSON *own, const char *text)
{
    g_auto(ProjectFolder) folder = find_project_folder(own);
    g_autofree char *pattern = g_strconcat(folder.above, PROJECT_NAME, NULL);
    return pattern && pattern_match(pattern, text);
}
