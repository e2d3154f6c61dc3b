#include "harness/target_files.h"

#include <string.h>

#include "base/array.h"
#include "base/text.h"
#include "harness/project.h"
#include "scenario/template.h"

static gboolean copy_source(const TargetReader *reader, Target *target, const cJSON *origin,
                            const char *source, const char *path)
{
    if (target->files->len >= TARGET_MAX_FILES)
        return target_reader_fail(reader, origin,
                                  "more than %d files; list a large folder under \"mounts\"",
                                  TARGET_MAX_FILES);
    g_autoptr(GDir) folder = g_dir_open(source, 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        g_autofree char *child_source = g_build_filename(source, name, NULL);
        g_autofree char *child_path = g_build_filename(path, name, NULL);
        if (!copy_source(reader, target, origin, child_source, child_path))
            return FALSE;
    }
    if (folder)
        return TRUE;
    g_autoptr(GError) problem = NULL;
    g_autoptr(GBytes) content = document_read_file(source, &problem);
    if (!content)
        return target_reader_fail(reader, origin, "%s", problem->message);
    target_add_file(target, path, content, g_file_test(source, G_FILE_TEST_IS_EXECUTABLE))->source =
        g_strdup(source);
    return TRUE;
}

/* Where a key of `files` or `links` lies in the sandbox, or NULL. */
static char *read_place(const TargetReader *reader, const Target *target, const cJSON *entry,
                        const cJSON *places)
{
    g_autofree char *typo = template_find_typo(entry->string, places);
    if (typo) {
        target_reader_fail(reader, entry, "%s", typo);
        return NULL;
    }
    g_autofree char *expanded = template_expand_path(entry->string, places);
    g_autofree char *path = g_canonicalize_filename(expanded, "/");
    ARRAY_EACH (const SandboxMount, mount, target->mounts) {
        if (layout_holds(target->layout, path) && folders_below(mount->destination, path)) {
            target_reader_fail(reader, entry, "%s would be hidden by the mount of %s", path,
                               mount->destination);
            return NULL;
        }
    }
    return g_steal_pointer(&path);
}

/* A block starts on the line after its key. Quoted text with \n in it is all on that line. */
static void note_written_in(const TargetReader *reader, const cJSON *entry, PolicyFile *file)
{
    if (!reader->document)
        return;
    DocumentExtent extent = document_extent(reader->document, entry);
    file->source = g_canonicalize_filename(reader->document->name, NULL);
    file->source_has_lines = extent.last_line > extent.line;
    file->source_line = extent.line + (file->source_has_lines ? 1 : 0);
}

static gboolean read_file(const TargetReader *reader, Target *target, const cJSON *entry,
                          const cJSON *places)
{
    g_autofree char *path = read_place(reader, target, entry, places);
    if (!path)
        return FALSE;
    g_autoptr(GError) problem = NULL;
    if (!layout_check_file(path, &problem))
        return target_reader_fail(reader, entry, "cannot put a file at \"%s\": %s", entry->string,
                                  problem->message);
    if (cJSON_IsString(entry)) {
        g_autoptr(GBytes) content = g_bytes_new(entry->valuestring, strlen(entry->valuestring));
        note_written_in(reader, entry, target_add_file(target, path, content, FALSE));
        return TRUE;
    }
    g_autofree char *source = target_reader_host_path(reader, json_text(entry, "from"));
    return copy_source(reader, target, json_member(entry, "from"), source, path);
}

static gboolean read_link(const TargetReader *reader, Target *target, const cJSON *entry,
                          const cJSON *places)
{
    g_autofree char *path = read_place(reader, target, entry, places);
    if (!path)
        return FALSE;
    if (!layout_holds(target->layout, path))
        return target_reader_fail(reader, entry,
                                  "cannot put a link at \"%s\"; give a path relative to the "
                                  "workspace, or one that starts with ~/",
                                  entry->string);
    g_autofree char *destination = target_reader_host_path(reader, entry->valuestring);
    /* With the host's own home, what is mounted is in its place already. */
    if (!g_str_equal(path, destination))
        json_set_text(target->links, path, destination);
    return TRUE;
}

static gboolean read_sandbox_contents(const TargetReader *reader, Target *target)
{
    g_autoptr(cJSON) places = target_places(target->layout);
    JSON_EACH (mount, json_member(reader->data, "mounts")) {
        g_autofree char *path = target_reader_host_path(reader, mount->valuestring);
        if (!g_file_test(path, G_FILE_TEST_EXISTS))
            return target_reader_fail(reader, mount, "cannot mount %s: it does not exist", path);
        if (strcmp(path, "/") == 0)
            return target_reader_fail(reader, mount,
                                      "cannot mount /; name the folders that are needed");
        const char *hidden = layout_find_hidden(target->layout, path);
        if (hidden)
            return target_reader_fail(
                reader, mount, "cannot mount %s: it would hide the sandbox's own %s", path, hidden);
        g_ptr_array_add(target->mounts, sandbox_mount_new(path, path));
    }
    JSON_EACH (entry, json_member(reader->data, "files")) {
        if (!read_file(reader, target, entry, places))
            return FALSE;
    }
    JSON_EACH (entry, json_member(reader->data, "path")) {
        g_autofree char *folder = template_expand(entry->valuestring, places);
        g_ptr_array_add(target->path, target_reader_host_path(reader, folder));
    }
    JSON_EACH (entry, json_member(reader->data, "links")) {
        if (!read_link(reader, target, entry, places))
            return FALSE;
    }
    return TRUE;
}

static cJSON *list_texts(const Target *target)
{
    cJSON *texts = cJSON_CreateObject();
    ARRAY_EACH (const PolicyFile, file, target->files) {
        g_autofree char *text = text_copy_bytes(file->content);
        json_set_text(texts, file->path, text);
    }
    return texts;
}

static void remove_file(Target *target, const char *path)
{
    for (guint i = target->files->len; i-- > 0;) {
        if (g_str_equal(((PolicyFile *)target->files->pdata[i])->path, path))
            g_ptr_array_remove_index(target->files, i);
    }
    cJSON_DeleteItemFromObjectCaseSensitive(target->links, path);
}

/* Where the sandbox's `path` is on this machine, if the workspace is `folder` there. */
static char *find_in_project(const Target *target, const char *folder, const char *path)
{
    g_autofree char *relative = folders_relative(target->layout->workspace, path);
    return g_build_filename(folder, relative, NULL);
}

static gboolean read_project(const TargetReader *reader, Target *target)
{
    const cJSON *key = json_member(reader->data, "project");
    g_autofree char *folder = target_reader_project(reader);
    if (key && !folder)
        return target_reader_fail(reader, key,
                                  "the project \"%s\" is no folder; give its path from "
                                  "this file",
                                  key->valuestring);
    if (!key || !target->profile)
        return TRUE;
    g_autoptr(cJSON) others = list_texts(target);
    g_autoptr(GError) problem = NULL;
    g_autoptr(PolicyCopy) copy =
        project_read(target->profile, folder, target->layout, others, &problem);
    if (!copy)
        return target_reader_fail(reader, key, "%s", problem->message);
    JSON_EACH (file, copy->files) {
        g_autofree char *path = user_paths_to_host(copy->user, file->string);
        g_autofree char *source = find_in_project(target, folder, path);
        if (!layout_holds(target->layout, path))
            return target_reader_fail(reader, key,
                                      "the project's %s has no place in the sandbox; give "
                                      "a workspace that lies deeper",
                                      file->string);
        g_autoptr(GBytes) content = g_bytes_new(file->valuestring, strlen(file->valuestring));
        remove_file(target, path);
        target_add_file(target, path, content, g_file_test(source, G_FILE_TEST_IS_EXECUTABLE))
            ->source = g_canonicalize_filename(source, NULL);
    }
    JSON_EACH (file, copy->real) {
        PolicyFile real = {.path = user_paths_to_host(copy->user, file->string),
                           .content = g_bytes_new(file->valuestring, strlen(file->valuestring))};
        const PolicyFile *taken = policy_file_find(target->files, real.path);
        real.executable = taken && taken->executable;
        g_ptr_array_add(target->real_files, g_memdup2(&real, sizeof real));
        g_ptr_array_add(target->real_sources, find_in_project(target, folder, real.path));
    }
    notes_add_differences(target->notes, copy->notes);
    return TRUE;
}

gboolean target_files_read(const TargetReader *reader, Target *target)
{
    return read_sandbox_contents(reader, target) && read_project(reader, target);
}
