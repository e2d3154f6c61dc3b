#include "evals/draft/own_places.h"

#include <string.h>

#include "base/array.h"
#include "base/text.h"
#include "policy/search.h"
#include "replay/rerun/name_map.h"
#include "scenario/places.h"

#define HOME "{{home}}"

typedef struct {
    const StepBuilder *builder;
    cJSON *names;      /* of the recorded project; NULL if it is not known */
    GPtrArray *moved;  /* of Relocation */
    GString *verbatim; /* the commands and arguments of the steps */
} Naming;

typedef char *Rewrite(const Naming *naming, const char *text);

char *own_places_mask_project(const GPtrArray *profiles, const cJSON *names, const char *text)
{
    char *masked = g_strdup(text);
    ARRAY_EACH (const Profile, profile, profiles) {
        g_autofree char *earlier = masked;
        masked = places_mask_project(profile->places, names, earlier);
    }
    return masked;
}

/* `text` is taken. Only a whole path, or the start of one, is replaced. */
static char *replace_folder(char *text, const char *from, const char *to)
{
    g_autofree char *taken = text;
    g_autofree char *escaped = g_regex_escape_string(from, -1);
    g_autofree char *pattern = g_strconcat("(?<![\\w./}-])", escaped, "(?![\\w.-])", NULL);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    return g_regex_replace_literal(regex, taken, -1, 0, to, 0, NULL);
}

/* In a scenario each folder has its usual place, as a file's name and as a word of a command. */
static char *move_back(const Naming *naming, const char *text)
{
    const PathMap *map = &naming->builder->map;
    char *moved = g_strdup(text);
    ARRAY_EACH (const Relocation, folder, naming->moved) {
        g_autofree char *usual = path_map_resolve(map, map->workspace, folder->name);
        char *(*const forms[])(const PathMap *, const char *) = {path_map_word, path_map_text,
                                                                 path_map_file};
        for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
            g_autofree char *from = forms[i](map, folder->path);
            g_autofree char *to = forms[i](map, usual);
            if (strchr(from, '/'))
                moved = replace_folder(moved, from, to);
        }
    }
    return moved;
}

static char *mask_text(const Naming *naming, const char *text)
{
    g_autofree char *moved = move_back(naming, text);
    return own_places_mask_project(naming->builder->profiles, naming->names, moved);
}

/* A command keeps its words, since a rule may match them. A place that one names must then be the
 * same file in the other steps, on every harness. */
static char *name_file(const Naming *naming, const char *text)
{
    const char *in_home = g_str_has_prefix(text, HOME "/") ? text + strlen(HOME) : NULL;
    g_autofree char *file = in_home ? g_strconcat("~", in_home, NULL) : g_strdup(text);
    const Profile *profile = naming->builder->own_profile;
    for (const char *const *name = harness_place_names; profile && *name; name++) {
        g_autofree char *place = places_find_own(profile->places, *name);
        if (!place || !text_path_is_within(file, place))
            continue;
        g_autofree char *last = g_path_get_basename(place);
        if (strstr(naming->verbatim->str, last))
            break;
        return g_strconcat("{{", *name, "}}", file + strlen(place), NULL);
    }
    return g_steal_pointer(&file);
}

/* `value` may be NULL, or of any type. */
static void rewrite_texts(const Naming *naming, cJSON *value, Rewrite *rewrite)
{
    g_autofree char *text =
        value && cJSON_IsString(value) ? rewrite(naming, value->valuestring) : NULL;
    if (text)
        cJSON_SetValuestring(value, text);
    JSON_EACH (child, value)
        rewrite_texts(naming, child, rewrite);
}

static void rename_files(const Naming *naming, cJSON *scenario, Rewrite *rewrite)
{
    g_autoptr(cJSON) renamed = cJSON_CreateObject();
    JSON_EACH (file, json_member(scenario, "files")) {
        g_autofree char *path = rewrite(naming, file->string);
        json_set(renamed, path, json_copy(file));
    }
    if (json_first(renamed))
        json_set(scenario, "files", g_steal_pointer(&renamed));
}

static void gather_verbatim(GString *verbatim, const cJSON *steps)
{
    JSON_EACH (step, steps) {
        json_append(verbatim, json_member(step, "shell"));
        json_append(verbatim, json_member(step, "arguments"));
        gather_verbatim(verbatim, json_member(step, "subagent"));
    }
}

static void name_step_files(const Naming *naming, cJSON *steps)
{
    static const char *const paths[] = {"read",          "write",          "edit",
                                        "effect.exists", "effect.missing", "effect.contains.path"};
    JSON_EACH (step, steps) {
        for (size_t i = 0; i < G_N_ELEMENTS(paths); i++)
            rewrite_texts(naming, json_get(step, paths[i]), name_file);
        name_step_files(naming, json_member(step, "subagent"));
    }
}

static cJSON *name_project(const EventStart *start)
{
    const EventWorkspace *workspace = &start->workspace;
    if (start->imported_from || !workspace->path)
        return NULL;
    const char *top = workspace->root ? workspace->root : workspace->repository;
    const char *project = workspace->main_checkout ? workspace->main_checkout : top;
    cJSON *names = cJSON_CreateObject();
    places_add_project(names, project ? project : workspace->path, workspace->path);
    return names;
}

static void note_other_projects(const cJSON *scenario, const StepBuilder *builder)
{
    g_autofree char *steps = json_print(json_member(scenario, "steps"));
    ARRAY_EACH (const Profile, profile, builder->profiles) {
        if (places_has_project(profile->places, steps))
            g_ptr_array_add(builder->notes,
                            g_strdup_printf("a step names the folder that %s keeps for some "
                                            "project; in the scenario it is another project's",
                                            profile->name));
    }
}

void own_places_name(cJSON *scenario, const StepBuilder *builder, const EventStart *start)
{
    g_autoptr(cJSON) names = name_project(start);
    g_autoptr(GPtrArray) moved = name_map_moved_folders(start, builder->own_profile);
    g_autoptr(GString) verbatim = g_string_new(NULL);
    const Naming naming = {builder, names, moved, verbatim};
    rewrite_texts(&naming, scenario, mask_text);
    rename_files(&naming, scenario, mask_text);
    gather_verbatim(verbatim, json_member(scenario, "steps"));
    name_step_files(&naming, json_member(scenario, "steps"));
    rename_files(&naming, scenario, name_file);
    note_other_projects(scenario, builder);
}
