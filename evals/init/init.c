#include "evals/init/init.h"

#include <string.h>

#include "base/array.h"
#include "base/error.h"
#include "base/temp_folder.h"
#include "evals/init/hook_files.h"
#include "harness/install_host.h"
#include "run/hook_check.h"
#include "scenario/template.h"

#define BOM "\xef\xbb\xbf"

gboolean init_is_in_use(const NewTarget *target)
{
    Folders folders = user_paths_folders(target->user);
    g_autoptr(GPtrArray) files = policy_find(target->profile, &folders);
    if (files->len > 0)
        return TRUE;
    const char *name = target->profile->install.program;
    g_autofree char *program = name ? host_find_program(name) : NULL;
    return program != NULL;
}

static char *read_policy(const char *file, GError **error)
{
    g_autoptr(GBytes) content = document_read_file(file, error);
    if (!content)
        return NULL;
    gsize len = 0;
    const char *data = g_bytes_get_data(content, &len);
    if (!g_utf8_validate(data, len, NULL)) {
        error_set(error, ERROR_INPUT, "%s is not UTF-8 text; save it as that", file);
        return NULL;
    }
    GString *text = g_string_new(g_str_has_prefix(data, BOM) ? data + strlen(BOM) : data);
    g_string_replace(text, "\r\n", "\n", 0);
    return g_string_free(text, FALSE);
}

/* `unmapped` gets each file with its hooks still as the user wrote them. */
static gboolean take_policy(NewTarget *target, cJSON *unmapped, GError **error)
{
    Folders folders = user_paths_folders(target->user);
    g_autoptr(GPtrArray) files = policy_find(target->profile, &folders);
    ARRAY_EACH (const FoundFile, file, files) {
        g_autofree char *text = read_policy(file->path, error);
        g_autofree char *kept =
            text ? sanitiser_drop_settings(target->sanitiser, file->name, text, error) : NULL;
        if (!kept)
            return FALSE;
        /* A credential that one file names, even in a setting that is dropped, may stand bare in
         * another. */
        sanitiser_learn(target->sanitiser, text);
        json_set_text(unmapped, file->name, kept);
        g_autofree char *why = g_strconcat(policy_scope_names[file->scope], " policy", NULL);
        new_target_note(target, NOTE_TOOK, file->name, why);
    }
    JSON_EACH (file, unmapped)
        new_target_add_file(target, file->string, file->valuestring);
    return TRUE;
}

static void note_left_files(NewTarget *target)
{
    Folders folders = user_paths_folders(target->user);
    ARRAY_EACH (const NamedText, entry, target->profile->init.leave) {
        g_autoptr(GPtrArray) files = policy_find_glob(target->profile, &folders, entry->name);
        ARRAY_EACH (const FoundFile, file, files)
            new_target_note(target, NOTE_LEFT, file->name, entry->text);
    }
}

static char *find_version(NewTarget *target, const char *earlier_version)
{
    g_autoptr(GError) problem = NULL;
    g_autoptr(Installed) installed = install_find_on_path(target->profile, &problem);
    if (installed && installed->version)
        return g_strdup(installed->version);
    new_target_note(target, earlier_version ? NOTE_KEPT : NOTE_LEFT, "the version",
                    "no release on PATH tells it; give --harness-version");
    return NULL;
}

/* Asks a release of the harness which hooks it finds in `files`. */
static GPtrArray *ask_for_hooks(const NewTarget *target, const char *version, const cJSON *files,
                                GError **error)
{
    const char *release = version ? version : target->profile->install.oldest;
    g_autoptr(Target) probe = target_load(target->profile->name, release, error);
    if (!probe)
        return NULL;
    g_autoptr(cJSON) places = target_places(probe->layout);
    JSON_EACH (file, files) {
        g_autofree char *path = template_expand_path(file->string, places);
        g_autoptr(GBytes) content = g_bytes_new(file->valuestring, strlen(file->valuestring));
        target_add_file(probe, path, content, FALSE);
    }
    if (!hook_check_is_needed(probe))
        return hook_list_new();
    g_autofree char *folder = target_install(probe, error) ? temp_folder_new(error) : NULL;
    if (!folder)
        return NULL;
    GPtrArray *hooks = hook_check_list(probe, folder, error);
    temp_folder_remove(folder, NULL);
    return hooks;
}

/* Trust is in the hash of a hook, which mapping its paths changes. Wherever the hash of the hook as
 * it was is trusted, so is the new one; a hook that had changed since it was trusted stays out. */
static gboolean carry_trust(NewTarget *target, const char *version, const GPtrArray *before,
                            GError **error)
{
    g_autoptr(GPtrArray) after = ask_for_hooks(target, version, target->files, error);
    ARRAY_EACH (const Hook, old, before) {
        ARRAY_EACH (const Hook, new, after) {
            if (!old->hash || !new->hash || g_strcmp0(old->key, new->key) != 0)
                continue;
            JSON_EACH (file, target->files) {
                g_autoptr(GString) text = g_string_new(file->valuestring);
                if (g_string_replace(text, old->hash, new->hash, 0) > 0)
                    cJSON_SetValuestring(file, text->str);
            }
        }
    }
    return after != NULL;
}

static gboolean take_hooks(NewTarget *target, const char *version, const cJSON *unmapped,
                           GError **error)
{
    gboolean asks = target->profile->hooks.listed_by != DRIVER_NONE;
    g_autoptr(GPtrArray) hooks =
        asks ? ask_for_hooks(target, version, unmapped, error) : hook_list_new();
    if (!hooks || (hooks->len > 0 && !carry_trust(target, version, hooks, error)))
        return FALSE;
    JSON_EACH (file, asks ? NULL : unmapped) {
        g_autoptr(cJSON) settings = json_parse(file->valuestring, strlen(file->valuestring));
        hook_list_read(hooks, settings);
    }
    ARRAY_EACH (const Hook, hook, hooks) {
        if (hook->command)
            hook_files_add(target, hook->command);
    }
    return TRUE;
}

/* From the target's folder or the home where it can be, so that the target fits other machines. */
static char *portable_path(const NewTarget *target, const char *path, const char *folder)
{
    const struct {
        const char *folder;
        const char *name;
    } starts[] = {{g_strcmp0(folder, target->user->project) == 0 ? folder : NULL, "."},
                  {target->user->home, "~"}};
    for (size_t i = 0; i < G_N_ELEMENTS(starts); i++) {
        const char *start = starts[i].folder;
        if (start && g_str_has_prefix(path, start) && path[strlen(start)] == '/')
            return g_strconcat(starts[i].name, path + strlen(start), NULL);
    }
    return g_strdup(path);
}

static void append_text(cJSON *root, const char *key, const char *text)
{
    if (!json_member(root, key))
        cJSON_AddArrayToObject(root, key);
    cJSON_AddItemToArray(json_member(root, key), cJSON_CreateString(text));
}

static void describe_mounts(NewTarget *target, const char *folder, cJSON *root)
{
    ARRAY_EACH (const SandboxMount, mount, target->mounts) {
        g_autofree char *path = portable_path(target, mount->source, folder);
        append_text(root, "mounts", path);
        new_target_note(target, NOTE_MOUNTED, path,
                        "a hook needs it; so does any machine that runs this");
    }
    ARRAY_EACH (const char, entry, target->path) {
        g_autofree char *path = portable_path(target, entry, folder);
        append_text(root, "path", path);
    }
    cJSON *links = json_first(target->links) ? cJSON_AddObjectToObject(root, "links") : NULL;
    JSON_EACH (link, target->links) {
        g_autofree char *path = portable_path(target, link->valuestring, folder);
        json_set_text(links, link->string, path);
    }
}

cJSON *init_make_target(NewTarget *target, const char *version, const char *earlier_version,
                        const char *folder, GError **error)
{
    g_autoptr(cJSON) unmapped = cJSON_CreateObject();
    if (!take_policy(target, unmapped, error))
        return NULL;
    g_autofree char *release = version ? g_strdup(version) : find_version(target, earlier_version);
    if (!take_hooks(target, release ? release : earlier_version, unmapped, error))
        return NULL;
    note_left_files(target);
    const char *preset = target->profile->init.preset;
    cJSON *root = cJSON_CreateObject();
    json_set_int(root, "format", 1);
    json_set_text(root, "harness", target->profile->name);
    if (release)
        json_set_text(root, "version", release);
    if (preset)
        json_set_text(root, "preset", preset);
    describe_mounts(target, folder, root);
    return root;
}
