#include "policy/survey.h"

#include <stdlib.h>
#include <string.h>

#include "sandbox/sandbox.h"

/* Policy and scripts often ask git for the project, and a scenario's workspace may be no
 * repository.
 */
#define GIT_TOP_PATTERN "\\$\\(git rev-parse --show-toplevel\\)"

/* What follows `folder` in `path`, without the slash; NULL if it is not below it. */
static const char *below(const char *path, const char *folder)
{
    size_t len = folder ? strlen(folder) : 0;
    return folder && strncmp(path, folder, len) == 0 && path[len] == '/' ? path + len + 1 : NULL;
}

static const char *config_name(const Survey *survey)
{
    return json_text(survey->profile->data, "init.folder");
}

static gboolean has_project_policy(const Survey *survey)
{
    JSON_EACH (policy, json_member(survey->profile->data, "policy")) {
        g_auto(GStrv) found = survey_glob(survey, json_text(policy, "path"));
        if (*found && json_is(policy, "scope", "project"))
            return TRUE;
    }
    return FALSE;
}

/* The nearest folder that has policy or is the top of a repository, or else the working folder. */
static void find_project(Survey *survey)
{
    g_autofree char *start = realpath(".", NULL);
    g_autofree char *home = realpath(survey->home, NULL);
    survey->project = g_strdup(start);
    while (start && g_strcmp0(survey->project, home) != 0 && !g_str_equal(survey->project, "/")) {
        g_autofree char *git = g_build_filename(survey->project, ".git", NULL);
        if (has_project_policy(survey) || g_file_test(git, G_FILE_TEST_EXISTS))
            return;
        g_autofree char *child = survey->project;
        survey->project = g_path_get_dirname(child);
    }
    gboolean is_top = g_strcmp0(start, survey->project) == 0;
    g_free(survey->project);
    survey->project = is_top ? NULL : g_steal_pointer(&start);
}

Survey *survey_new(const Profile *profile)
{
    Survey *survey = g_new0(Survey, 1);
    survey->profile = profile;
    survey->home = g_canonicalize_filename(g_get_home_dir(), NULL);
    const char *variable = json_text(profile->data, "init.variable");
    const char *moved = variable && config_name(survey) ? g_getenv(variable) : NULL;
    survey->config = moved && *moved ? g_canonicalize_filename(moved, NULL) : NULL;
    survey->redactor = redactor_new();
    survey->placeholders = cJSON_CreateObject();
    survey->files = cJSON_CreateObject();
    survey->links = cJSON_CreateObject();
    survey->mounts = g_ptr_array_new_with_free_func((GDestroyNotify)sandbox_mount_free);
    survey->path = g_ptr_array_new_with_free_func(g_free);
    survey->notes = cJSON_CreateArray();
    find_project(survey);
    return survey;
}

void survey_free(Survey *survey)
{
    if (!survey)
        return;
    g_free(survey->home);
    g_free(survey->project);
    g_free(survey->config);
    redactor_free(survey->redactor);
    cJSON_Delete(survey->placeholders);
    cJSON_Delete(survey->files);
    cJSON_Delete(survey->links);
    g_ptr_array_unref(survey->mounts);
    g_ptr_array_unref(survey->path);
    cJSON_Delete(survey->notes);
    g_free(survey);
}

void survey_note(Survey *survey, const char *did, const char *what, const char *why)
{
    JSON_EACH (note, survey->notes) {
        if (json_is(note, "did", did) && json_is(note, "what", what))
            return;
    }
    cJSON *note = json_push_object(survey->notes);
    json_set_text(note, "did", did);
    json_set_text(note, "what", what);
    json_set_text(note, "why", why);
}

char *survey_host_path(const Survey *survey, const char *path)
{
    const char *in_home = below(path, "~") ? below(path, "~") : below(path, "{{home}}");
    const char *in_project = below(path, "{{workspace}}") ? below(path, "{{workspace}}") : path;
    const char *in_config = in_home && survey->config ? below(in_home, config_name(survey)) : NULL;
    if (in_config)
        return g_canonicalize_filename(in_config, survey->config);
    if (in_home)
        return g_canonicalize_filename(in_home, survey->home);
    if (g_path_is_absolute(path))
        return g_canonicalize_filename(path, NULL);
    return survey->project ? g_canonicalize_filename(in_project, survey->project) : NULL;
}

char *survey_target_path(const Survey *survey, const char *host_path)
{
    if (below(host_path, survey->config))
        return g_build_filename("~", config_name(survey), below(host_path, survey->config), NULL);
    gboolean in_home = below(host_path, survey->home) != NULL;
    if (below(host_path, survey->project) && !(in_home && below(survey->home, survey->project)))
        return g_strdup(below(host_path, survey->project));
    if (in_home)
        return g_build_filename("~", below(host_path, survey->home), NULL);
    return below(host_path, "/etc") ? g_strdup(host_path) : NULL;
}

static int compare_texts(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

GStrv survey_glob(const Survey *survey, const char *glob)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_autofree char *host_glob = survey_host_path(survey, glob);
    g_autofree char *host_folder = host_glob ? g_path_get_dirname(host_glob) : NULL;
    g_autofree char *pattern = g_path_get_basename(glob);
    g_autoptr(GDir) folder = host_folder ? g_dir_open(host_folder, 0, NULL) : NULL;
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        g_autofree char *path =
            g_strdup_printf("%.*s%s", (int)(strlen(glob) - strlen(pattern)), glob, name);
        if (g_pattern_match_simple(pattern, name))
            g_strv_builder_add(builder, path);
    }
    GStrv paths = g_strv_builder_end(builder);
    qsort(paths, g_strv_length(paths), sizeof *paths, compare_texts);
    return paths;
}

static void replace(char **text, const char *pattern, const char *replacement)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autofree char *before = *text;
    *text = g_regex_replace_literal(regex, before, -1, 0, replacement, 0, NULL);
}

/* `start` is a pattern. A longer name that begins the same way is another folder. */
static void replace_folder(char **text, const char *start, const char *folder,
                           const char *replacement)
{
    if (!folder || g_str_equal(folder, "/"))
        return;
    g_autofree char *literal = g_regex_escape_string(folder, -1);
    g_autofree char *pattern = g_strdup_printf(
        "(?:(?<![\\w.~}-])|(?<=:-))%s%s(?![\\w\\x80-\\xff-]|\\.\\w)", start, literal);
    replace(text, pattern, replacement);
}

char *survey_map_paths(const Survey *survey, const char *original)
{
    char *text = g_strdup(original);
    g_autofree char *real_home = realpath(survey->home, NULL);
    g_autofree char *config = g_build_filename("{{home}}", config_name(survey), NULL);
    const char *from_home = survey->project ? below(survey->project, real_home) : NULL;
    replace_folder(&text, "", survey->config, config);
    if (below(survey->home, survey->project))
        replace_folder(&text, "", survey->home, "{{home}}");
    replace_folder(&text, "", survey->project, "{{workspace}}");
    replace_folder(&text, "", survey->home, "{{home}}");
    replace_folder(&text, "", real_home, "{{home}}");
    /* The sandbox's workspace is not in its home. Two slashes make a path absolute in a rule, and
     * do no harm in a command. */
    replace_folder(&text, "~/", from_home, "/{{workspace}}");
    replace_folder(&text, "(?:\\$HOME|\\$\\{HOME\\}|\\{\\{home\\}\\})/", from_home,
                   "{{workspace}}");
    replace(&text, GIT_TOP_PATTERN, "{{workspace}}");
    return text;
}
