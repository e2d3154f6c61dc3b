#include "replay/rerun/recorded_target.h"

#include <string.h>

#include "base/array.h"
#include "base/error.h"
#include "base/pattern.h"
#include "harness/target_load.h"
#include "policy/sanitise.h"
#include "policy/search.h"
#include "replay/rerun/name_map.h"
#include "scenario/template.h"

/* What the recorded command line said of its policy, in terms that a driven harness takes. */
typedef struct {
    const GPtrArray *known; /* of ReplayOption: the profile's */
    const NameMap *names;
    GStrvBuilder *args;
    Frontend frontend;
} PolicyOptions;

/* Where the value begins in --name=VALUE, -n=VALUE or -nVALUE; or NULL. */
static const char *find_joined_value(const char *word)
{
    if (word[0] != '-' || !word[1])
        return NULL;
    const char *end = word[1] == '-' ? word + strcspn(word, "=") : word + 2;
    return *end ? end + (*end == '=') : NULL;
}

/* `word` may have a value joined to it. */
static const ReplayOption *find_option(const PolicyOptions *options, const char *word)
{
    gboolean is_short = word[0] == '-' && word[1] != '-';
    g_autofree char *name = g_strndup(word, is_short         ? 2
                                            : word[0] == '-' ? strcspn(word, "=")
                                                             : strlen(word));
    ARRAY_EACH (const ReplayOption, option, options->known) {
        if (g_strv_contains((const char *const *)option->names, name))
            return option;
    }
    return NULL;
}

static void keep_option(PolicyOptions *options, const ReplayOption *option, const char *value)
{
    if (option->match && !pattern_match(option->match, value))
        return;
    g_autoptr(cJSON) values = cJSON_CreateObject();
    g_autofree char *moved = name_map_rewrite(options->names, value ? value : "");
    json_set_text(values, "value", moved);
    for (char **written = option->args; *written; written++) {
        g_autofree char *word = template_expand(*written, values);
        g_strv_builder_add(options->args, word);
    }
    if (option->frontend != FRONTEND_NONE &&
        (options->frontend == FRONTEND_NONE || option->overrides))
        options->frontend = option->frontend;
}

/* `command` may be NULL. */
static void read_command(PolicyOptions *options, const char *const *command)
{
    for (const char *const *word = command; word && *word && strcmp(*word, "--") != 0; word++) {
        const ReplayOption *option = find_option(options, *word);
        if (!option)
            continue;
        const char *joined = find_joined_value(*word);
        if (joined || option->takes == TAKES_NOTHING) {
            keep_option(options, option, joined);
            continue;
        }
        if (word[1])
            keep_option(options, option, *++word);
        while (option->takes == TAKES_SEVERAL && word[1] && word[1][0] != '-')
            keep_option(options, option, *++word);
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

char *recorded_path_in_repository(const EventStart *start, const EventFile *file)
{
    if (!file->path || strchr("~/", *file->path) || g_strcmp0(file->scope, "project") != 0)
        return NULL;
    const char *workspace = start->workspace.path ? start->workspace.path : "/workspace";
    g_autofree char *whole = g_canonicalize_filename(workspace, "/");
    g_autofree char *path = g_canonicalize_filename(file->path, whole);
    return g_strdup(folders_below(start->workspace.root ? start->workspace.root : whole, path));
}

/* Those inside the repository are put there with the rest of it. */
static void add_policy_files(Target *target, const EventStart *start)
{
    g_autoptr(cJSON) places = target_places(target->layout);
    ARRAY_EACH (const EventFile, file, start->policy_files) {
        g_autofree char *in_repository = recorded_path_in_repository(start, file);
        if (!file->path || !file->text || in_repository)
            continue;
        g_autofree char *expanded = template_expand_path(file->path, places);
        g_autofree char *path = g_canonicalize_filename(expanded, "/");
        if (!layout_check_file(path, NULL))
            continue;
        char *text = recorded_policy_text(target, start, file);
        g_autoptr(GBytes) content = g_bytes_new_take(text, strlen(text));
        target_add_file(target, path, content, file->executable);
    }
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

/* A run that Gatepost drove says what its target was. One that it only watched has a command. */
static void apply_recording(Target *target, const EventStart *start, gboolean policy)
{
    gboolean driven = start->target != NULL;
    g_autoptr(NameMap) names = name_map_new(start, target->profile, target->layout);
    g_autoptr(GStrvBuilder) args = g_strv_builder_new();
    PolicyOptions options = {target->profile->replay.options, names, args, FRONTEND_NONE};
    if (!driven)
        read_command(&options, start->command);

    /* The front end is part of the gate: with nobody to ask, a question becomes a refusal. */
    const FrontendEntry *usual = target->profile->frontends->pdata[0];
    Frontend frontend = driven ? frontend_from_name(start->frontend) : options.frontend;
    if (profile_find_frontend(target->profile, frontend) && target->frontend == usual->kind)
        target->frontend = frontend;
    if (!policy)
        return;
    target->has_recorded_policy = TRUE;
    add_policy_files(target, start);
    g_auto(GStrv) kept = g_strv_builder_end(args);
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
    if (!recording->start->target &&
        frontend_from_name(recording->start->frontend) == FRONTEND_TERMINAL)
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
