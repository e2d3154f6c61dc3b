#include "evals/open_target.h"

#include <string.h>

#include "base/array.h"
#include "base/error.h"
#include "evals/init/init.h"
#include "harness/install_host.h"
#include "harness/target_load.h"

static void mark_origins(Target *target, const cJSON *origins)
{
    Folders folders = target_folders(target);
    JSON_EACH (origin, origins) {
        g_autofree char *expanded = folders_expand(&folders, origin->string);
        g_autofree char *path = g_canonicalize_filename(expanded, NULL);
        ARRAY_EACH (PolicyFile, file, target->files) {
            if (!file->origin && g_str_equal(file->path, path))
                file->origin = g_strdup(origin->valuestring);
        }
    }
}

/* `data` is the short form of `name`. */
static Target *open_mine(const char *name, cJSON *data, const char *version, const Layout *recorded,
                         GError **error)
{
    cJSON_DeleteItemFromObjectCaseSensitive(data, "preset");
    g_autoptr(Target) plain = target_from_json(name, ".", data, version, error);
    if (!plain)
        return NULL;
    if (!plain->profile) {
        error_set(error, ERROR_INPUT, "bare runs no harness, so you have no settings for it");
        return NULL;
    }
    g_autoptr(PolicyCopy) copy = init_begin(plain->profile, error);
    InitSpec spec = {.version = plain->version, .takes_server_policy = TRUE};
    g_autoptr(cJSON) root = copy ? init_make_target(copy, &spec, error) : NULL;
    Target *target = root ? target_from_json_like(name, ".", root, NULL, recorded, error) : NULL;
    if (!target)
        return NULL;
    notes_add_differences(target->notes, copy->notes);
    mark_origins(target, copy->origins);
    Folders folders = target_folders(target);
    ARRAY_EACH (PolicyFile, file, target->files) {
        g_autofree char *written = folders_shorten(&folders, file->path);
        file->source =
            file->origin ? g_strdup(file->origin) : user_paths_to_host(copy->user, written);
    }
    return target;
}

static gboolean is_on_path(const char *harness)
{
    g_autoptr(Profile) profile = profile_load_builtin(harness, NULL);
    g_autofree char *program = host_find_program(profile->install.program);
    return program != NULL;
}

/* NAME:mine for each harness in use. Where some are on PATH, one that has only files, such as a
 * colleague's in the repository, is not the user's. */
static GStrv list_mine(const char *version, GError **error)
{
    g_auto(GStrv) harnesses = init_find_harnesses(NULL, error);
    if (!harnesses)
        return NULL;
    gboolean some_on_path = FALSE;
    for (char **harness = harnesses; *harness; harness++)
        some_on_path = some_on_path || is_on_path(*harness);
    g_auto(GStrv) names = g_new0(char *, g_strv_length(harnesses) + 1);
    guint count = 0;
    for (char **harness = harnesses; *harness; harness++) {
        if (!some_on_path || is_on_path(*harness))
            names[count++] = g_strconcat(*harness, ":" TARGET_MINE, NULL);
    }
    if (count == 0)
        error_set(error, ERROR_INPUT,
                  "mine: found no harness on PATH and no policy files; name one, such as "
                  "claude-code@latest:mine");
    else if (count > 1 && version)
        error_set(
            error, ERROR_INPUT,
            "mine: several harnesses are in use, so a version needs the name of one, such as %s",
            names[0]);
    else
        return g_steal_pointer(&names);
    return NULL;
}

Target *open_target_like(const char *name, const char *version, const Layout *recorded,
                         GError **error)
{
    if (g_str_equal(name, TARGET_MINE)) {
        g_auto(GStrv) names = list_mine(version, error);
        if (!names || !names[1])
            return names ? open_target_like(names[0], version, recorded, error) : NULL;
        g_autofree char *choices = g_strjoinv(" or ", names);
        error_set(error, ERROR_INPUT,
                  "mine stands for several harnesses here, and one target is needed; write %s",
                  choices);
        return NULL;
    }
    g_autoptr(cJSON) data = target_parse_name(name);
    return json_is(data, "preset", TARGET_MINE) ? open_mine(name, data, version, recorded, error)
                                                : target_load_like(name, version, recorded, error);
}

Target *open_target(const char *name, const char *version, GError **error)
{
    return open_target_like(name, version, NULL, error);
}

static gboolean has_name(const GPtrArray *targets, const char *name)
{
    ARRAY_EACH (const Target, target, targets) {
        if (g_str_equal(target->name, name))
            return TRUE;
    }
    return FALSE;
}

static gboolean add_targets(GPtrArray *targets, const char *const *names, const char *version,
                            GError **error)
{
    for (; names && *names; names++) {
        if (g_str_equal(*names, TARGET_MINE)) {
            g_auto(GStrv) mine = list_mine(version, error);
            if (!mine || !add_targets(targets, (const char *const *)mine, version, error))
                return FALSE;
        } else if (!has_name(targets, *names)) {
            Target *target = open_target(*names, version, error);
            if (!target)
                return FALSE;
            g_ptr_array_add(targets, target);
        }
    }
    return TRUE;
}

static gboolean check_one_harness(const GPtrArray *targets, const char *version, GError **error)
{
    const char *first = NULL;
    ARRAY_EACH (const Target, target, targets) {
        const char *harness = target->profile ? target->profile->name : first;
        if (first && !g_str_equal(first, harness))
            return error_set(error, ERROR_INPUT,
                             "the targets run both %s and %s, so say whose release %s is: %s@%s",
                             first, harness, version, first, version);
        first = harness;
    }
    return TRUE;
}

/* `release` is NAME@VERSION. Opens the targets of that harness again, at that version. */
static gboolean choose_release(GPtrArray *targets, const char *release, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(release, "@", 2);
    gboolean used = FALSE;
    ARRAY_EACH (Target, target, parts[1] ? targets : NULL) {
        if (!target->profile || !g_str_equal(target->profile->name, parts[0]))
            continue;
        Target *chosen = open_target(target->name, parts[1], error);
        if (!chosen)
            return FALSE;
        targets->pdata[target_at] = chosen;
        target_free(target);
        used = TRUE;
    }
    return used || error_set(error, ERROR_INPUT,
                             "\"%s\" is no release of a target's harness; write NAME@VERSION, such "
                             "as codex@0.149.0",
                             release);
}

GPtrArray *open_targets(const char *const *names, const char *version, GError **error)
{
    g_autoptr(GPtrArray) targets = g_ptr_array_new_with_free_func((GDestroyNotify)target_free);
    gboolean is_by_harness = version && strchr(version, '@');
    const char *common = is_by_harness ? NULL : version;
    if (!add_targets(targets, names, common, error) ||
        (common && !g_str_equal(common, "latest") && !check_one_harness(targets, common, error)))
        return NULL;
    g_auto(GStrv) releases = g_strsplit_set(is_by_harness ? version : "", ", \t\r\n", -1);
    for (char **release = releases; *release; release++) {
        if (**release && !choose_release(targets, *release, error))
            return NULL;
    }
    return g_steal_pointer(&targets);
}
