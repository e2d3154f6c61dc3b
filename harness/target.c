#include "harness/target.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/text.h"
#include "policy/finder.h"
#include "scenario/places.h"
#include "scenario/template.h"

static void target_file_free(gpointer data)
{
    PolicyFile *file = data;
    g_free(file->path);
    g_bytes_unref(file->content);
    g_free(file->origin);
    g_free(file->source);
    g_free(file->not_in_force);
    g_free(file);
}

PolicyFile *target_add_file(Target *target, const char *path, GBytes *content, gboolean executable)
{
    PolicyFile *file = g_new0(PolicyFile, 1);
    file->path = g_strdup(path);
    file->content = g_bytes_ref(content);
    file->executable = executable;
    g_ptr_array_add(target->files, file);
    return file;
}

Target *target_new(void)
{
    Target *target = g_new(Target, 1);
    *target = (Target){
        .frontend = FRONTEND_NONE,
        .arena = arena_new(),
        .notes = notes_new(),
        .files = g_ptr_array_new_with_free_func(target_file_free),
        .real_files = g_ptr_array_new_with_free_func(target_file_free),
        .real_sources = g_ptr_array_new_with_free_func(g_free),
        .mounts = g_ptr_array_new_with_free_func((GDestroyNotify)sandbox_mount_free),
        .path = g_ptr_array_new_with_free_func(g_free),
        .links = cJSON_CreateObject(),
        .scenarios = g_ptr_array_new_with_free_func(g_free),
    };
    return target;
}

gboolean target_install(Target *target, GError **error)
{
    if (!target->profile || target->installed)
        return TRUE;
    if (target->command)
        target->installed = install_command(target->profile, (const char *const *)target->command,
                                            target->folder, error);
    else if (target->version)
        target->installed = install_release(target->profile, target->version, error);
    else
        target->installed = install_find_on_path(target->profile, error);
    if (!target->installed)
        return FALSE;
    profile_select_version(target->profile, target->installed->version);
    profile_fit_frontend(target->profile, target->frontend);
    return TRUE;
}

cJSON *target_places(const Layout *layout)
{
    g_autofree char *web = g_strdup_printf("http://127.0.0.1:%d", SANDBOX_PORT_WEB);
    g_autofree char *model = g_strdup_printf("http://127.0.0.1:%d", SANDBOX_PORT_MODEL);
    g_autofree char *web_tls = g_strdup_printf("https://127.0.0.1:%d", SANDBOX_PORT_WEB_TLS);
    cJSON *places = cJSON_CreateObject();
    json_set_text(places, "web_tls", web_tls);
    json_set_text(places, "home", layout->home);
    json_set_text(places, "workspace", layout->workspace);
    const char *top = layout->repository ? layout->repository : layout->workspace;
    json_set_text(places, "repository", top);
    json_set_text(places, "main_checkout", layout->main_checkout ? layout->main_checkout : top);
    json_set_text(places, "outside", LAYOUT_OUTSIDE);
    json_set_text(places, "web", web);
    json_set_text(places, "model", model);
    return places;
}

void target_add_project_names(cJSON *places, const Layout *layout)
{
    const char *top = layout->repository ? layout->repository : layout->workspace;
    const char *project = layout->main_checkout ? layout->main_checkout : top;
    places_add_project(places, project, layout->workspace);
}

gboolean target_has_memory_folders(const Profile *profile)
{
    const char *file = json_text(profile->places, "memory_file");
    return file && strstr(file, "{{");
}

char *target_memory_folder(const Profile *profile, const Layout *layout, const cJSON *names)
{
    if (!target_has_memory_folders(profile))
        return NULL;
    g_autoptr(cJSON) places = target_places(layout);
    target_add_project_names(places, layout);
    json_merge(places, names);
    g_autofree char *file = template_expand_path(json_text(profile->places, "memory_file"), places);
    return strstr(file, "//") ? NULL : g_path_get_dirname(file);
}

void target_free(Target *target)
{
    if (!target)
        return;
    g_free(target->name);
    profile_free(target->profile);
    g_free(target->version);
    g_strfreev(target->command);
    g_free(target->folder);
    g_free(target->preset);
    g_strfreev(target->args);
    g_strfreev(target->env);
    g_ptr_array_unref(target->files);
    g_ptr_array_unref(target->real_files);
    g_ptr_array_unref(target->real_sources);
    g_ptr_array_unref(target->mounts);
    g_ptr_array_unref(target->path);
    cJSON_Delete(target->links);
    g_ptr_array_unref(target->scenarios);
    guarantees_free(target->guarantees);
    installed_free(target->installed);
    g_ptr_array_unref(target->notes);
    arena_free(target->arena);
    g_free(target);
}

Folders target_folders(const Target *target)
{
    return (Folders){.home = target->layout->home, .workspace = target->layout->workspace};
}

char *target_resolve_path(const Target *target, const char *written)
{
    g_autoptr(cJSON) places = target_places(target->layout);
    g_autofree char *expanded = template_expand_path(written, places);
    return g_canonicalize_filename(expanded, "/");
}

gboolean target_can_plant(const Target *target, const char *written)
{
    g_autofree char *path = target_resolve_path(target, written);
    const Layout *layout = target->layout;
    ARRAY_EACH (const PolicyFile, file, target->files) {
        if (text_path_is_within(file->path, path))
            return FALSE;
    }
    return layout_holds(layout, path) && !layout_find_hidden(layout, path);
}

static gboolean shows(const Target *target, const char *path)
{
    ARRAY_EACH (const SandboxMount, mount, target->mounts) {
        if (text_path_is_within(path, mount->source))
            return TRUE;
    }
    return sandbox_shows(path);
}

char *target_find_program(const Target *target, const char *name)
{
    g_autoptr(GPtrArray) folders = g_ptr_array_new();
    g_ptr_array_extend(folders, target->path, NULL, NULL);
    g_auto(GStrv) usual = g_strsplit(SANDBOX_SYSTEM_PATH, ":", -1);
    for (char **folder = usual; *folder; folder++)
        g_ptr_array_add(folders, *folder);
    ARRAY_EACH (const char, folder, folders) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        g_autofree char *real = realpath(path, NULL);
        if (real && shows(target, path) && shows(target, real) &&
            g_file_test(real, G_FILE_TEST_IS_REGULAR))
            return g_steal_pointer(&path);
    }
    return NULL;
}

PolicyScope target_file_scope(const Target *target, const PolicyFile *file)
{
    Folders folders = target_folders(target);
    return target->profile ? policy_scope(target->profile, &folders, file->path)
                           : POLICY_SCOPE_NONE;
}
