/* The target's own settings, and each variable that holds a document, are shown to policy/ as
 * files, and are read back from its edited copies. */
#include "harness/target_policy.h"

#include <string.h>

#include "base/array.h"
#include "base/error.h"
#include "base/pattern.h"
#include "base/text.h"
#include "policy/edit.h"
#include "policy/omitted.h"

static void add_file(GPtrArray *files, const char *name, const char *text, Arena *arena)
{
    PolicyFile *file = arena_keep(arena, g_new0(PolicyFile, 1), g_free);
    file->path = arena_keep(arena, g_strdup(name), g_free);
    file->content =
        arena_keep(arena, g_bytes_new(text, strlen(text)), (GDestroyNotify)g_bytes_unref);
    g_ptr_array_add(files, file);
}

/* As much of a path on this machine as is the same in another checkout. */
static cJSON *name_host_path(const Target *target, const char *path)
{
    g_autofree char *name = text_path_is_within(target->folder, path)
                                ? folders_relative(target->folder, path)
                                : g_path_get_basename(path);
    return cJSON_CreateString(name);
}

/* Where a build lies is no policy, but its options are. */
static cJSON *name_words(char **words)
{
    cJSON *names = cJSON_CreateArray();
    for (; *words; words++) {
        gboolean is_path = pattern_match("\\A[^-\\s=][^\\s=]*\\z", *words);
        g_autofree char *name = is_path ? g_path_get_basename(*words) : g_strdup(*words);
        cJSON_AddItemToArray(names, cJSON_CreateString(name));
    }
    return names;
}

static void describe_sandbox(cJSON *own, const Target *target)
{
    const Layout *layout = target->layout;
    if (!g_str_equal(layout->home, layout_default.home))
        json_set_text(own, "home", layout->home);
    if (!g_str_equal(layout->workspace, layout_default.workspace))
        json_set_text(own, "workspace", layout->workspace);
    if (!layout->repository)
        json_set_bool(own, "repository", FALSE);
    else if (!g_str_equal(layout->repository, layout->workspace))
        json_set_text(own, "repository", layout->repository);
    if (layout->main_checkout)
        json_set_text(own, "worktree_of", layout->main_checkout);
    cJSON *mounts = target->mounts->len ? cJSON_AddArrayToObject(own, "mounts") : NULL;
    ARRAY_EACH (const SandboxMount, mount, target->mounts)
        cJSON_AddItemToArray(mounts, name_host_path(target, mount->source));
    cJSON *path = target->path->len ? cJSON_AddArrayToObject(own, "path") : NULL;
    ARRAY_EACH (const char, folder, target->path)
        cJSON_AddItemToArray(path, name_host_path(target, folder));
    cJSON *links = cJSON_AddObjectToObject(own, "links");
    Folders folders = target_folders(target);
    JSON_EACH (link, target->links) {
        g_autofree char *name = folders_shorten(&folders, link->string);
        json_set(links, name, name_host_path(target, link->valuestring));
    }
}

/* Those that are not as they would be if the target did not name them, and the front end. */
static cJSON *describe_settings(const Target *target)
{
    cJSON *own = cJSON_CreateObject();
    if (target->frontend != FRONTEND_NONE)
        json_set_text(own, "frontend", frontend_names[target->frontend]);
    if (target->preset)
        json_set_text(own, "preset", target->preset);
    if (target->args && *target->args)
        json_set_strv(own, "args", (const char *const *)target->args);
    if (!target->approve)
        json_set_text(own, "approver", "reject");
    if (!target->check_hooks)
        json_set_bool(own, "check_hooks", FALSE);
    if (target->command && target->command[1])
        json_set(own, "command", name_words(target->command + 1));
    if (target->profile && target->profile->sha256)
        json_set_text(own, "profile", target->profile->sha256);
    describe_sandbox(own, target);
    return own;
}

static Policy read_policy(const Target *target, Arena *arena)
{
    GPtrArray *files = arena_keep(arena, g_ptr_array_new(), (GDestroyNotify)g_ptr_array_unref);
    g_ptr_array_extend(files, target->files, NULL, NULL);
    g_autoptr(cJSON) own = describe_settings(target);
    cJSON *env = cJSON_AddObjectToObject(own, "env");
    for (char **variable = target->env; variable && *variable; variable++) {
        int name_len = strcspn(*variable, "=");
        g_autofree char *name = g_strdup_printf("$%.*s", name_len, *variable);
        const char *value = *variable + name_len + ((*variable)[name_len] == '=');
        g_autoptr(GPtrArray) sources = policy_rule_sources(target->profile, name);
        if (policy_stated_format(sources))
            add_file(files, name, value, arena);
        else
            json_set_text(env, name + 1, value);
    }
    g_autofree char *text = json_print(own);
    add_file(files, POLICY_ENTRY_TARGET, text, arena);
    return (Policy){target->profile, target_folders(target),
                    arena_keep_json(arena, target_places(target->layout)), files};
}

GPtrArray *target_entries(const Target *target, Arena *arena)
{
    Policy policy = read_policy(target, arena);
    GPtrArray *entries = policy_entries(&policy, arena);
    g_ptr_array_extend(entries, policy_omitted_entries(&policy, entries, target->real_files, arena),
                       NULL, NULL);
    return entries;
}

/* The front end and the sandbox stay as they are. */
static Target *copy_with(const Target *target, const GPtrArray *files, Arena *arena)
{
    Target *copy = arena_keep(arena, g_memdup2(target, sizeof *target), g_free);
    copy->files = arena_keep(arena, g_ptr_array_new(), (GDestroyNotify)g_ptr_array_unref);
    copy->real_files = arena_keep(arena, g_ptr_array_new(), (GDestroyNotify)g_ptr_array_unref);
    GStrv env = g_new0(char *, 1);
    const cJSON *own = NULL;
    ARRAY_EACH (PolicyFile, file, files) {
        if (*file->path == '/') {
            g_ptr_array_add(copy->files, file);
            continue;
        }
        g_autofree char *text = text_copy_bytes(file->content);
        if (*file->path == '$')
            env = g_environ_setenv(env, file->path + 1, text, TRUE);
        else
            own = arena_keep_json(arena, json_parse(text, strlen(text)));
    }
    JSON_EACH (variable, json_member(own, "env")) {
        if (variable->string && cJSON_IsString(variable) && !strchr(variable->string, '='))
            env = g_environ_setenv(env, variable->string, variable->valuestring, TRUE);
    }
    copy->env = arena_keep(arena, env, (GDestroyNotify)g_strfreev);
    copy->args = arena_read_texts(arena, json_member(own, "args"));
    const char *preset = json_text(own, "preset");
    copy->preset =
        target->profile && profile_find_preset(target->profile, preset) ? (char *)preset : NULL;
    copy->approve = !json_is(own, "approver", "reject");
    copy->check_hooks = json_maybe(own, "check_hooks") != MAYBE_FALSE;
    return copy;
}

/* Its line and place tell an entry from a repetition of it. */
static gboolean is_listed(const GPtrArray *entries, const PolicyEntry *entry)
{
    ARRAY_EACH (const PolicyEntry, other, entries) {
        if (policy_entry_same(other, entry) && other->line == entry->line &&
            g_strcmp0(other->place, entry->place) == 0)
            return TRUE;
    }
    return FALSE;
}

Target *target_without(const Target *target, const GPtrArray *entries, Arena *arena)
{
    Policy policy = read_policy(target, arena);
    const GPtrArray *all = policy_entries(&policy, arena);
    g_autoptr(GPtrArray) unwanted = g_ptr_array_new();
    ARRAY_EACH (FoundEntry, found, all) {
        if (is_listed(entries, &found->entry))
            g_ptr_array_add(unwanted, found);
    }
    return copy_with(target, policy_without(&policy, unwanted, arena), arena);
}

Target *target_with(const Target *target, const char *path, const cJSON *document, JoinSide side,
                    Arena *arena)
{
    Policy policy = read_policy(target, arena);
    return copy_with(target, policy_with(&policy, path, document, side, arena), arena);
}

/* A lock is input too, and must not place a file where a target could not. */
static gboolean check_places(const GPtrArray *files, GError **error)
{
    ARRAY_EACH (const PolicyFile, file, files) {
        if (*file->path != '/')
            continue;
        g_autofree char *path = g_canonicalize_filename(file->path, "/");
        if (!g_str_equal(path, file->path) || !layout_check_file(path, NULL))
            return error_set(error, ERROR_RUN, "cannot put a file back at %s", file->path);
    }
    return TRUE;
}

static const PolicyEntry *find_unlisted(const GPtrArray *entries, const GPtrArray *list)
{
    ARRAY_EACH (const PolicyEntry, entry, entries) {
        if (!g_ptr_array_find_with_equal_func((GPtrArray *)list, entry,
                                              (GEqualFunc)policy_entry_same, NULL))
            return entry;
    }
    return NULL;
}

Target *target_rebuilt(const Target *target, const GPtrArray *locked, Arena *arena, GError **error)
{
    g_autoptr(GPtrArray) entries = g_ptr_array_new();
    ARRAY_EACH (PolicyEntry, entry, locked) {
        if (entry->kind != ENTRY_OMITTED)
            g_ptr_array_add(entries, entry);
    }
    Policy policy = read_policy(target, arena);
    const GPtrArray *files = policy_rebuilt(&policy, entries, arena, error);
    if (!files || !check_places(files, error))
        return NULL;
    Target *copy = copy_with(target, files, arena);
    const GPtrArray *made = target_entries(copy, arena);
    if (policy_entries_agree(made, entries))
        return copy;
    const PolicyEntry *missing = find_unlisted(entries, made);
    const PolicyEntry *extra = find_unlisted(made, entries);
    if (missing)
        error_set(error, ERROR_RUN, "cannot put %s back into %s", missing->text, missing->file);
    else if (extra)
        error_set(error, ERROR_RUN, "cannot take %s out of %s", extra->text, extra->file);
    else
        error_set(error, ERROR_RUN, "cannot put the rules back in their order");
    return NULL;
}
