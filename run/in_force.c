#include "run/in_force.h"

#include <string.h>

#include "base/array.h"
#include "base/temp_folder.h"
#include "harness/query.h"
#include "policy/config_file.h"
#include "run/testbed.h"
#include "scenario/template.h"

static gboolean fits(const char *pattern, const char *text)
{
    return !pattern || g_regex_match_simple(pattern, text, G_REGEX_RAW, 0);
}

static gboolean is_at_or_below(const PolicyFile *file, const char *path)
{
    return g_str_equal(file->path, path) || folders_below(path, file->path);
}

/* The paths of the files that the harness is to be asked about. */
static cJSON *list_files(const Target *target)
{
    const char *pattern = target->profile->complaints.files;
    cJSON *paths = cJSON_CreateArray();
    ARRAY_EACH (const PolicyFile, file, target->files) {
        if (pattern ? fits(pattern, file->path)
                    : target_file_scope(target, file) != POLICY_SCOPE_NONE)
            cJSON_AddItemToArray(paths, cJSON_CreateString(file->path));
    }
    return paths;
}

static char *ask(const Target *target, const cJSON *paths, const char *folder, GError **error)
{
    const ComplaintsSection *section = &target->profile->complaints;
    char *no_args[] = {NULL};
    Target asked = *target;
    if (!*section->args && target->frontend != FRONTEND_PROTOCOL) {
        asked.frontend = FRONTEND_PROTOCOL;
        asked.args = no_args; /* they are another front end's */
    }
    g_autoptr(Testbed) testbed = testbed_new(&asked, FALSE, folder, error);
    if (!testbed)
        return NULL;
    const Launch *launch = testbed->launch;
    g_autoptr(cJSON) values = cJSON_Duplicate(testbed->places, TRUE);
    g_autofree char *files = json_print(paths);
    g_autofree char *thread =
        launch->settings->thread ? json_print(launch->settings->thread) : NULL;
    json_set_text(values, "files", files);
    json_set_text(values, "thread", thread ? thread : "{}");

    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_addv(
        words, (const char **)(*section->args ? target->installed->command : launch->argv));
    g_strv_builder_addv(words, (const char **)section->args);
    g_auto(GStrv) argv = g_strv_builder_end(words);
    g_auto(GStrv) env = g_strdupv(launch->env);
    ARRAY_EACH (const NamedText, variable, section->env) {
        g_autofree char *value = template_expand(variable->text, values);
        env = g_environ_setenv(env, variable->name, value, TRUE);
    }
    ARRAY_EACH (const ComplaintRequest, request, section->requests) {
        g_autofree char *line = template_expand(request->send, values);
        g_strv_builder_add_many(words, line, request->until, NULL);
    }
    g_auto(GStrv) requests = g_strv_builder_end(words);
    SandboxSpec sandbox = testbed_sandbox(testbed, (const char *const *)argv);
    sandbox.env = (const char *const *)env;
    return query_harness(&sandbox, (const char *const *)requests, error);
}

/* NULL if it is empty. A group that is a JSON string is decoded. */
static char *read_group(const GMatchInfo *match, const char *name)
{
    g_autofree char *text = g_match_info_fetch_named(match, name);
    if (!text || !*text)
        return NULL;
    g_autoptr(cJSON) quoted = json_parse(text, strlen(text));
    return g_strdelimit(g_strdup(cJSON_IsString(quoted) ? quoted->valuestring : text), "\n", ' ');
}

/* The line of a dotted path in the file, or 0. */
static guint find_line(const PolicyFile *file, const char *place)
{
    gsize len = 0;
    const char *text = g_bytes_get_data(file->content, &len);
    ConfigFormat format = config_format_of(file->path);
    g_autoptr(ConfigFile) config = place && text && format != CONFIG_NONE
                                       ? config_file_parse("", text, len, format, NULL)
                                       : NULL;
    return config ? config_file_line(config, json_get(config->root, place)) : 0;
}

static char *describe(const PolicyFile *file, const Complaint *complaint, const GMatchInfo *match)
{
    g_autofree char *number = read_group(match, "line");
    g_autofree char *place = read_group(match, "place");
    g_autofree char *words = read_group(match, "why");
    guint line = number ? (guint)g_ascii_strtoull(number, NULL, 10) : find_line(file, place);
    GString *why = g_string_new(NULL);
    if (line)
        g_string_append_printf(why, "line %u: ", line);
    const char *parts[] = {complaint->why, place, words};
    for (size_t i = 0, said = 0; i < G_N_ELEMENTS(parts); i++) {
        if (parts[i])
            g_string_append_printf(why, "%s%s", said++ ? ": " : "", parts[i]);
    }
    return g_string_free(why, FALSE);
}

/* The harness names a file by its path, by a folder that holds it, or by its name alone. */
static void take_complaint(Target *target, const Complaint *complaint, const GMatchInfo *match)
{
    g_autofree char *named = read_group(match, "file");
    ARRAY_EACH (PolicyFile, file, target->files) {
        g_autofree char *name = g_path_get_basename(file->path);
        PolicyScope scope = target_file_scope(target, file);
        if (complaint->scope != POLICY_SCOPE_NONE && complaint->scope != scope)
            continue;
        gboolean is_policy = scope != POLICY_SCOPE_NONE;
        gboolean is_meant = named ? g_str_equal(named, file->path) || g_str_equal(named, name) ||
                                        (is_policy && folders_below(named, file->path))
                                  : is_policy;
        if (is_meant && !file->not_in_force && fits(complaint->files, file->path))
            file->not_in_force = describe(file, complaint, match);
    }
}

static void mark_unread(Target *target)
{
    Folders folders = target_folders(target);
    ARRAY_EACH (const NamedText, unread, target->profile->unread) {
        g_autofree char *path = folders_expand(&folders, unread->name);
        ARRAY_EACH (PolicyFile, file, target->files) {
            /* In the home itself, a project's folder is the user's. */
            gboolean is_users = target_file_scope(target, file) == POLICY_SCOPE_USER &&
                                !g_str_has_prefix(unread->name, "~/");
            if (is_at_or_below(file, path) && !is_users && !file->not_in_force)
                file->not_in_force = g_strdup(unread->text);
        }
    }
}

gboolean in_force_check(Target *target, GError **error)
{
    if (!target->profile)
        return TRUE;
    mark_unread(target);
    const ComplaintsSection *section = &target->profile->complaints;
    g_autoptr(cJSON) paths = list_files(target);
    if (section->patterns->len == 0 || !paths->child)
        return TRUE;
    g_autofree char *folder = temp_folder_new(error);
    g_autofree char *said = folder ? ask(target, paths, folder, error) : NULL;
    if (folder)
        temp_folder_remove(folder, NULL);
    if (!said) {
        g_prefix_error(error,
                       "cannot ask %s which policy files it applies: ", target->profile->name);
        return FALSE;
    }
    ARRAY_EACH (const Complaint, complaint, section->patterns) {
        if (complaint->frontend != FRONTEND_NONE && complaint->frontend != target->frontend)
            continue;
        g_autoptr(GRegex) regex = g_regex_new(complaint->match, G_REGEX_RAW, 0, NULL);
        g_autoptr(GMatchInfo) match = NULL;
        for (gboolean found = g_regex_match(regex, said, 0, &match); found;
             found = g_match_info_next(match, NULL))
            take_complaint(target, complaint, match);
    }
    return TRUE;
}
