#include "replay/rerun/recorded_target.h"

#include <string.h>

#include "base/array.h"
#include "base/error.h"
#include "base/pattern.h"
#include "base/text.h"
#include "harness/target_load.h"
#include "policy/sanitise.h"
#include "policy/search.h"
#include "replay/redacted.h"
#include "replay/rerun/name_map.h"
#include "scenario/template.h"

/* The values that fill in what the profile has for an option. */
static cJSON *describe_option(const GivenOption *given, const NameMap *names)
{
    cJSON *values = cJSON_CreateObject();
    g_autofree char *moved = name_map_rewrite(names, given->value ? given->value : "");
    json_set_text(values, "value", moved);
    return values;
}

GStrv recorded_arguments(const Target *target, const EventStart *start)
{
    g_autoptr(NameMap) names = name_map_new(start, target->profile, target->layout);
    g_autoptr(GPtrArray) options =
        replay_section_find_options(&target->profile->replay, start->command);
    g_autoptr(GStrvBuilder) args = g_strv_builder_new();
    ARRAY_EACH (const GivenOption, given, options) {
        Frontend under = given->option->under;
        if (under != FRONTEND_NONE && under != target->frontend)
            continue;
        g_autoptr(cJSON) values = describe_option(given, names);
        for (char **written = given->option->args; *written; written++) {
            g_autofree char *word = template_expand(*written, values);
            g_strv_builder_add(args, word);
        }
    }
    return g_strv_builder_end(args);
}

/* Takes `text`. */
static void add_text(Target *target, const char *path, char *text, gboolean executable)
{
    g_autoptr(GBytes) content = g_bytes_new_take(text, strlen(text));
    target_add_file(target, path, content, executable);
}

/* What some options did is a setting under the front end of a replay. */
static void add_option_files(Target *target, const EventStart *start)
{
    g_autoptr(NameMap) names = name_map_new(start, target->profile, target->layout);
    g_autoptr(GPtrArray) options =
        replay_section_find_options(&target->profile->replay, start->command);
    ARRAY_EACH (const GivenOption, given, options) {
        g_autoptr(cJSON) values = describe_option(given, names);
        JSON_EACH (file, given->option->files) {
            g_autofree char *path = target_resolve_path(target, file->string);
            add_text(target, path, template_expand(file->valuestring, values), FALSE);
        }
    }
}

char *recorded_policy_text(const Target *target, const EventStart *start, const EventFile *file)
{
    g_autoptr(NameMap) names = name_map_new(start, target->profile, target->layout);
    name_map_use_rule_paths(names);
    g_autofree char *text = name_map_rewrite(names, file->text);
    if (start->target)
        return g_steal_pointer(&text);
    const Layout *layout = target->layout;
    g_autoptr(UserPaths) paths =
        user_paths_new(layout->home, layout->workspace, layout->repository, layout->main_checkout);
    return sanitise_settings(target->profile, paths, file->path, text);
}

/* Where a file of a recording was. Its path is absolute, or starts at ~/ or at the workspace. */
static char *find_recorded_path(const EventStart *start, const EventFile *file)
{
    Folders folders = {.home = start->home ? start->home : layout_default.home,
                       .workspace = start->workspace.path ? start->workspace.path : "/workspace"};
    g_autofree char *whole = folders_expand(&folders, file->path);
    return g_canonicalize_filename(whole, "/");
}

/* From the top of the recorded repository, or from the workspace if there was none; or NULL. */
static char *find_path_from_top(const EventStart *start, const EventFile *file)
{
    g_autofree char *workspace = find_recorded_path(start, &(EventFile){.path = "."});
    g_autofree char *path = find_recorded_path(start, file);
    return g_strdup(folders_below(start->workspace.root ? start->workspace.root : workspace, path));
}

static gboolean is_projects(const EventFile *file)
{
    return file->path && !strchr("~/", *file->path) && g_strcmp0(file->scope, "project") == 0;
}

char *recorded_path_in_repository(const EventStart *start, const EventFile *file)
{
    return is_projects(file) ? find_path_from_top(start, file) : NULL;
}

char *recorded_script_in_repository(const EventStart *start, const EventFile *file)
{
    /* A repository that holds the home does not make the user's files the project's. */
    const char *top = start->workspace.root ? start->workspace.root : start->workspace.path;
    gboolean holds_home = top && start->home && text_path_is_within(start->home, top);
    return file->path && !holds_home ? find_path_from_top(start, file) : NULL;
}

/* `path` is that of a file which the trace has with it. */
static gboolean keeps_placeholder(const Target *target, const EventStart *start, const char *path)
{
    ARRAY_EACH (const EventFile, file, start->policy_files) {
        if (!file->text || g_strcmp0(file->path, path) != 0)
            continue;
        g_autofree char *text = recorded_policy_text(target, start, file);
        return (target->has_recorded_policy || is_projects(file)) && redacted_in(text);
    }
    /* A script of the repository's comes from Git instead. */
    ARRAY_EACH (const EventFile, file, start->hook_files) {
        g_autofree char *inside = recorded_script_in_repository(start, file);
        if (inside && g_str_equal(file->path, path))
            return FALSE;
    }
    return TRUE;
}

GPtrArray *recorded_redacted_files(const Target *target, const EventStart *start)
{
    GPtrArray *paths = redacted_files(start);
    for (guint i = paths->len; i-- > 0;) {
        if (!keeps_placeholder(target, start, paths->pdata[i]))
            g_ptr_array_remove_index(paths, i);
    }
    return paths;
}

/* Adds a file where the run has its place, unless the target has something of its own there. */
static void add_moved_file(Target *target, const EventStart *start, const EventFile *file)
{
    g_autoptr(NameMap) names = name_map_new(start, target->profile, target->layout);
    g_autofree char *recorded = find_recorded_path(start, file);
    g_autofree char *path = name_map_path(names, recorded);
    JSON_EACH (link, target->links) {
        if (text_path_is_within(path, link->string))
            return;
    }
    Folders folders = target_folders(target);
    gboolean is_targets = !target->has_recorded_policy && !is_projects(file) &&
                          policy_glob_for(target->profile, &folders, path);
    if (!is_targets && layout_check_file(path, NULL) && !policy_file_find(target->files, path))
        add_text(target, path, recorded_policy_text(target, start, file), file->executable);
}

static void add_own_policy(Target *target, const EventStart *start)
{
    ARRAY_EACH (const EventFile, file, start->policy_files) {
        g_autofree char *path = file->path && file->text && !is_projects(file)
                                    ? target_resolve_path(target, file->path)
                                    : NULL;
        if (path && layout_check_file(path, NULL))
            add_text(target, path, recorded_policy_text(target, start, file), file->executable);
    }
}

/* The project's policy and the scripts of hooks: those inside the repository, or all others. */
static void add_project_and_scripts(Target *target, const EventStart *start, gboolean inside,
                                    gboolean with_policy)
{
    ARRAY_EACH (const EventFile, file, with_policy ? start->policy_files : NULL) {
        g_autofree char *path = recorded_path_in_repository(start, file);
        if (file->text && is_projects(file) && (path != NULL) == inside)
            add_moved_file(target, start, file);
    }
    ARRAY_EACH (const EventFile, file, start->hook_files) {
        g_autofree char *path = recorded_script_in_repository(start, file);
        if (file->path && file->text && (path != NULL) == inside)
            add_moved_file(target, start, file);
    }
}

void recorded_target_add_repository(Target *target, const EventStart *start, gboolean with_policy)
{
    add_project_and_scripts(target, start, TRUE, with_policy);
}

/* In the sandbox each folder has its usual place, so the variables that moved one are left out. */
static GStrv watched_variables(const Target *target, const EventStart *start)
{
    GStrv env = g_new0(char *, 1);
    for (const char *const *entry = start->env; entry && *entry; entry++) {
        g_auto(GStrv) parts = g_strsplit(*entry, "=", 2);
        if (g_strv_length(parts) < 2 || !*parts[0])
            continue;
        EventFile settings = {.path = *parts[1] == '{' ? "variable.json" : "", .text = parts[1]};
        g_autofree char *value = recorded_policy_text(target, start, &settings);
        env = g_environ_setenv(env, parts[0], value, TRUE);
    }
    g_autoptr(GPtrArray) moved = name_map_moved_folders(start, target->profile);
    ARRAY_EACH (const Relocation, folder, moved)
        env = g_environ_unsetenv(env, folder->variable);
    return env;
}

/* `words` may be NULL. */
static void replace_strv(GStrv *strv, const char *const *words)
{
    g_strfreev(*strv);
    *strv = words ? g_strdupv((GStrv)words) : g_new0(char *, 1);
}

/* An older trace has `terminal` for a harness that a program drove. */
static gboolean is_terminal_session(const EventStart *start, const Profile *profile)
{
    return !start->target && frontend_from_name(start->frontend) == FRONTEND_TERMINAL &&
           replay_section_frontend(&profile->replay, start->command) != FRONTEND_PROTOCOL;
}

/* FRONTEND_NONE for the usual one. */
static Frontend choose_frontend(const EventStart *start, const Profile *profile)
{
    Frontend recorded = frontend_from_name(start->frontend);
    if (start->target || recorded == FRONTEND_HEADLESS)
        return recorded;
    Frontend given = replay_section_frontend(&profile->replay, start->command);
    return given == FRONTEND_NONE && recorded == FRONTEND_TERMINAL ? profile->replay.terminal
                                                                   : given;
}

/* A run that Gatepost drove says what its target was. One that it only watched has a command. */
static void apply_recording(Target *target, const EventStart *start, gboolean policy)
{
    /* The front end is part of the gate: with nobody to ask, a question becomes a refusal. */
    const FrontendEntry *usual = target->profile->frontends->pdata[0];
    Frontend frontend = choose_frontend(start, target->profile);
    if (profile_find_frontend(target->profile, frontend) && target->frontend == usual->kind)
        target->frontend = frontend;
    target->has_recorded_policy = policy;
    if (policy)
        add_own_policy(target, start);
    add_project_and_scripts(target, start, FALSE, TRUE);
    if (!policy)
        return;
    gboolean driven = start->target != NULL;
    if (!driven)
        add_option_files(target, start);
    g_auto(GStrv) kept = driven ? NULL : recorded_arguments(target, start);
    replace_strv(&target->args, driven ? start->args : (const char *const *)kept);
    g_auto(GStrv) variables = driven ? NULL : watched_variables(target, start);
    replace_strv(&target->env, driven ? start->env : (const char *const *)variables);
}

/* The trace chooses only among releases of a built-in profile: it can never name a file. */
static char *name_recorded(const Recording *recording, const char *name)
{
    const char *version = name ? NULL : recording->start->version;
    const char *preset = recording->start->preset;
    /* A terminal may start in another mode than the front end that replaces it. */
    if (is_terminal_session(recording->start, recording->profile))
        preset = recording->profile->init.preset;
    gboolean known = profile_find_preset(recording->profile, preset) != NULL;
    gboolean plain = pattern_match("\\A[0-9][0-9A-Za-z.+-]*[0-9]\\z", version);
    return g_strconcat(name ? name : recording->profile->name, plain ? "@" : "",
                       plain ? version : "", known ? ":" : "", known ? preset : "", NULL);
}

Layout recorded_places(const EventStart *start)
{
    const EventWorkspace *workspace = &start->workspace;
    const char *top = workspace->root ? workspace->root : workspace->repository;
    return (Layout){start->home, workspace->path, top, top ? workspace->main_checkout : NULL};
}

Target *recorded_target(const Recording *recording, Target *chosen, GError **error)
{
    g_autoptr(Target) named = chosen;
    const char *name = named ? named->name : NULL;
    const char *harness = recording->profile ? recording->profile->name : recording->start->harness;
    if (!name && !recording->profile) {
        error_set(error, ERROR_INPUT,
                  "%s was not recorded from a built-in harness; name one with --target, or serve "
                  "the trace to your own client with --listen HOST:PORT",
                  recording->path);
        return NULL;
    }
    if (named && (!named->profile || (harness && strcmp(named->profile->name, harness) != 0))) {
        error_set(error, ERROR_INPUT,
                  "%s holds calls to the tools of %s, which \"%s\" does not have; `gatepost "
                  "scenario` turns it into a scenario for any harness",
                  recording->path, harness ? harness : "a harness", name);
        return NULL;
    }
    g_autofree char *release =
        named ? g_strconcat(named->profile->name, named->version ? "@" : NULL, named->version, NULL)
              : NULL;
    g_autoptr(cJSON) parts = named ? target_parse_name(name) : NULL;
    gboolean inherits = !named || (recording->profile && parts && !json_member(parts, "preset"));
    g_autofree char *full = inherits ? name_recorded(recording, release) : NULL;
    Layout places = recorded_places(recording->start);
    Target *target =
        inherits ? target_load_like(full, NULL, &places, error) : g_steal_pointer(&named);
    if (target)
        apply_recording(target, recording->start, inherits);
    return target;
}
