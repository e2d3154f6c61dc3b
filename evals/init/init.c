#include "evals/init/init.h"

#include <string.h>

#include "base/array.h"
#include "base/document.h"
#include "base/error.h"
#include "base/text.h"
#include "evals/init/hook_trust.h"
#include "evals/init/placing.h"
#include "harness/hook_files.h"
#include "harness/install_host.h"
#include "harness/project.h"

/* Harnesses read each other's skills, so those do not show which is in use. */
static gboolean is_in_use(const Profile *profile, const UserPaths *user)
{
    const char *name = profile->install.program;
    g_autofree char *program = name ? host_find_program(name) : NULL;
    if (program)
        return TRUE;
    Folders folders = user_paths_folders(user);
    g_autoptr(GPtrArray) files = policy_find(profile, &folders);
    ARRAY_EACH (const FoundFile, file, files) {
        if (file->kind != POLICY_KIND_SKILL && file->kind != POLICY_KIND_SUPPORT)
            return TRUE;
    }
    return FALSE;
}

GStrv init_find_harnesses(GStrv *others, GError **error)
{
    g_autoptr(GStrvBuilder) known = g_strv_builder_new();
    g_autoptr(GStrvBuilder) unknown = g_strv_builder_new();
    g_auto(GStrv) names = profile_builtin_names();
    for (char **name = names; *name; name++) {
        g_autoptr(Profile) profile = profile_load_builtin(*name, error);
        g_autoptr(UserPaths) user = profile ? user_paths_find(profile, error) : NULL;
        if (!user)
            return NULL;
        if (is_in_use(profile, user))
            g_strv_builder_add(profile->init.given ? known : unknown, *name);
    }
    if (others)
        *others = g_strv_builder_end(unknown);
    return g_strv_builder_end(known);
}

PolicyCopy *init_begin(const Profile *profile, GError **error)
{
    if (!profile->init.given) {
        error_set(error, ERROR_INPUT,
                  "cannot read the settings of %s; write its target by hand, with the files under "
                  "\"files\"",
                  profile->name);
        return NULL;
    }
    UserPaths *user = user_paths_find(profile, error);
    return user ? policy_copy_new(profile, user, NULL) : NULL;
}

static void take_files(PolicyCopy *copy, const InitSpec *spec)
{
    Folders folders = user_paths_folders(copy->user);
    g_autoptr(GPtrArray) found = spec->takes_server_policy
                                     ? policy_find(copy->profile, &folders)
                                     : policy_find_local(copy->profile, &folders);
    g_autoptr(GPtrArray) taken = g_ptr_array_new();
    ARRAY_EACH (FoundFile, file, found) {
        if (!json_member(spec->managed, file->name))
            g_ptr_array_add(taken, file);
    }
    policy_copy_add_found(copy, taken);
    hook_files_add(copy, copy->originals);
    ARRAY_EACH (const NamedText, entry, copy->profile->init.leave) {
        g_autoptr(GPtrArray) files = policy_find_glob(copy->profile, &folders, entry->name);
        ARRAY_EACH (const FoundFile, file, files) {
            if (!json_member(copy->files, file->name))
                notes_add(copy->notes, NOTE_LEFT, file->name, entry->text);
        }
    }
}

/* Adds the text of each to `unmapped`, and takes what their hooks need. */
static gboolean read_managed(PolicyCopy *copy, const cJSON *managed, cJSON *unmapped,
                             GError **error)
{
    JSON_EACH (file, managed) {
        g_autoptr(GBytes) content = document_read_file(file->valuestring, error);
        if (!content)
            return FALSE;
        json_set_text(unmapped, file->string, g_bytes_get_data(content, NULL));
        g_autofree char *name = user_paths_to_target(copy->user, file->valuestring);
        g_autofree char *why = g_strdup_printf("as %s, at every run", file->string);
        notes_add(copy->notes, NOTE_READS, name, why);
    }
    hook_files_add(copy, unmapped);
    return TRUE;
}

/* Adds to `unmapped` the text of each file that the key `project` will bring. */
static gboolean read_project(const PolicyCopy *copy, cJSON *unmapped, GError **error)
{
    const UserPaths *user = copy->user;
    g_autoptr(cJSON) others = json_copy(unmapped);
    JSON_EACH (file, copy->originals) {
        g_autofree char *path = user_paths_to_host(user, file->string);
        json_set_text(others, path, file->valuestring);
    }
    Layout real = {user->home, user->workspace, user->checkout.top, user->checkout.main_checkout};
    g_autoptr(PolicyCopy) own = project_read(copy->profile, user->workspace, &real, others, error);
    json_merge(unmapped, own ? own->originals : NULL);
    return own != NULL;
}

/* A copy would stand in for such a file once it is deleted. */
static void remove_copies(PolicyCopy *copy, const cJSON *unmapped)
{
    JSON_EACH (file, unmapped) {
        if (!json_member(copy->files, file->string))
            continue;
        cJSON_DeleteItemFromObjectCaseSensitive(copy->files, file->string);
        notes_remove(copy->notes, NOTE_TOOK, file->string);
        notes_add(copy->notes, NOTE_READS, file->string, "from the project, at every run");
    }
}

static void describe_variables(PolicyCopy *copy, cJSON *root)
{
    Folders folders = user_paths_folders(copy->user);
    g_auto(GStrv) variables = policy_find_variables(copy->profile, &folders);
    g_autoptr(cJSON) env = cJSON_CreateObject();
    for (char **variable = variables; *variable; variable++) {
        g_auto(GStrv) parts = g_strsplit(*variable, "=", 2);
        g_autofree char *value = policy_copy_variable(copy, parts[0], parts[1]);
        if (value)
            json_set_text(env, parts[0], value);
    }
    if (json_first(env))
        json_set(root, "env", g_steal_pointer(&env));
}

/* From the target's folder or the home where it can be, so that the target fits other machines. */
static char *portable_path(const UserPaths *user, const char *path, const char *folder)
{
    const char *project = user_paths_project(user);
    const char *in_home = folders_below(user->home, path);
    if (folder && text_path_is_within(folder, project) && text_path_is_within(path, project) &&
        !(in_home && text_path_is_within(user->home, project))) {
        g_autofree char *relative = folders_relative(folder, path);
        return g_strconcat(*relative == '.' && relative[1] == '.' ? "" : "./", relative, NULL);
    }
    return in_home ? g_strconcat("~/", in_home, NULL) : g_strdup(path);
}

static void append_text(cJSON *root, const char *key, const char *text)
{
    if (!json_member(root, key))
        cJSON_AddArrayToObject(root, key);
    cJSON_AddItemToArray(json_member(root, key), cJSON_CreateString(text));
}

static void describe_mounts(PolicyCopy *copy, const char *folder, cJSON *root)
{
    ARRAY_EACH (const SandboxMount, mount, copy->mounts) {
        g_autofree char *path = portable_path(copy->user, mount->source, folder);
        append_text(root, "mounts", path);
        notes_add(copy->notes, NOTE_MOUNTED, path,
                  "a hook or plugin needs it; so does any machine that runs this");
    }
    ARRAY_EACH (const char, entry, copy->path) {
        g_autofree char *path = portable_path(copy->user, entry, folder);
        append_text(root, "path", path);
    }
    cJSON *links = json_first(copy->links) ? cJSON_AddObjectToObject(root, "links") : NULL;
    JSON_EACH (link, copy->links) {
        g_autofree char *path = portable_path(copy->user, link->valuestring, folder);
        json_set_text(links, link->string, path);
    }
}

static void describe_files(const PolicyCopy *copy, const InitSpec *spec, cJSON *root)
{
    cJSON *files = json_copy(copy->files);
    JSON_EACH (file, spec->managed) {
        g_autofree char *path = portable_path(copy->user, file->valuestring, spec->folder);
        json_set_text(cJSON_AddObjectToObject(files, file->string), "from", path);
    }
    json_set(root, "files", files);
}

cJSON *init_make_target(PolicyCopy *copy, const InitSpec *spec, GError **error)
{
    const UserPaths *user = copy->user;
    /* In the home itself, what looks like a project's policy is the user's. */
    gboolean has_project = spec->folder && g_strcmp0(user->real_home, user->workspace) != 0;
    take_files(copy, spec);
    g_autoptr(cJSON) unmapped = cJSON_CreateObject();
    if (!read_managed(copy, spec->managed, unmapped, error) ||
        (has_project && !read_project(copy, unmapped, error)))
        return NULL;

    g_autoptr(cJSON) root = cJSON_CreateObject();
    json_set_int(root, "format", 1);
    json_set_text(root, "harness", copy->profile->name);
    if (spec->version)
        json_set_text(root, "version", spec->version);
    if (copy->profile->init.preset)
        json_set_text(root, "preset", copy->profile->init.preset);
    placing_describe(copy, unmapped, root);
    if (!hook_trust_carry(copy, root, error))
        return NULL;
    if (has_project) {
        g_autofree char *project = folders_relative(spec->folder, user->workspace);
        json_set_text(root, "project", project);
    }
    remove_copies(copy, unmapped);
    describe_variables(copy, root);
    describe_mounts(copy, spec->folder, root);
    describe_files(copy, spec, root);
    return g_steal_pointer(&root);
}
