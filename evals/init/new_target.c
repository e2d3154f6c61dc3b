#include "evals/init/new_target.h"

#include "base/array.h"
#include "sandbox/sandbox.h"

const char *const note_kind_names[] = {
    [NOTE_TOOK] = "took",       [NOTE_MOUNTED] = "mounted",
    [NOTE_CHANGED] = "changed", [NOTE_LEFT] = "left",
    [NOTE_WROTE] = "wrote",     [NOTE_KEPT] = "kept",
    [NOTE_NO_TEST] = "no test", NULL,
};

static void note_free(gpointer data)
{
    Note *note = data;
    g_free(note->what);
    g_free(note->why);
    g_free(note);
}

static void note_edit(void *target, SanitiseEdit edit, const char *what, const char *why)
{
    new_target_note(target, edit == SANITISE_DROPPED ? NOTE_LEFT : NOTE_CHANGED, what, why);
}

NewTarget *new_target_new(const Profile *profile)
{
    NewTarget *target = g_new0(NewTarget, 1);
    target->profile = profile;
    target->user = user_paths_new(profile);
    target->sanitiser = sanitiser_new(target->user, note_edit, target);
    target->files = cJSON_CreateObject();
    target->links = cJSON_CreateObject();
    target->mounts = g_ptr_array_new_with_free_func((GDestroyNotify)sandbox_mount_free);
    target->path = g_ptr_array_new_with_free_func(g_free);
    target->notes = g_ptr_array_new_with_free_func(note_free);
    return target;
}

void new_target_free(NewTarget *target)
{
    if (!target)
        return;
    sanitiser_free(target->sanitiser);
    user_paths_free(target->user);
    cJSON_Delete(target->files);
    cJSON_Delete(target->links);
    g_ptr_array_unref(target->mounts);
    g_ptr_array_unref(target->path);
    g_ptr_array_unref(target->notes);
    g_free(target);
}

void new_target_note(NewTarget *target, NoteKind kind, const char *what, const char *why)
{
    ARRAY_EACH (const Note, note, target->notes) {
        if (note->kind == kind && g_str_equal(note->what, what))
            return;
    }
    Note note = {kind, g_strdup(what), g_strdup(why)};
    g_ptr_array_add(target->notes, g_memdup2(&note, sizeof note));
}

void new_target_add_file(NewTarget *target, const char *path, const char *text)
{
    g_autofree char *clean = sanitiser_replace_credentials(target->sanitiser, path, text);
    g_autofree char *mapped = user_paths_map_text(target->user, clean);
    json_set_text(target->files, path, mapped);
}

PolicyScope new_target_scope(const NewTarget *target, const char *path)
{
    Folders folders = {.home = layout_default.home, .workspace = layout_default.workspace};
    return policy_scope(target->profile, &folders, path);
}
