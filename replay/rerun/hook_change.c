#include "replay/rerun/hook_change.h"

#include "base/array.h"
#include "base/text.h"
#include "harness/target_policy.h"
#include "replay/mask.h"

#define MAY_REWRITE "the hooks differ, and one may rewrite the call: "

struct HookChange {
    const NameMap *names;
    OutsideEffects *effects;
    Mask *mask;
};

/* The target's hooks and plugins, a line each and sorted. */
static char *list_hooks(const Target *target)
{
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GPtrArray) texts = g_ptr_array_new_null_terminated(1, NULL, TRUE);
    const GPtrArray *entries = target_entries(target, arena);
    ARRAY_EACH (const PolicyEntry, entry, entries) {
        if (entry->kind == ENTRY_HOOK || entry->kind == ENTRY_PLUGIN)
            g_ptr_array_add(texts, (char *)entry->text);
    }
    g_ptr_array_sort(texts, array_compare_texts);
    return g_strjoinv("\n", (char **)texts->pdata);
}

static gboolean has_other_script(const EventStart *start, const Target *target)
{
    ARRAY_EACH (const EventFile, file, start->hook_files) {
        g_autofree char *path =
            file->path && file->text ? target_resolve_path(target, file->path) : NULL;
        const PolicyFile *own = path ? policy_file_find(target->files, path) : NULL;
        g_autofree char *text = own ? text_copy_bytes(own->content) : NULL;
        if (text && !g_str_equal(text, file->text))
            return TRUE;
    }
    return FALSE;
}

static gboolean hooks_differ(const Recording *recording, const Target *target)
{
    if (target->has_recorded_policy)
        return FALSE;
    /* The project's recorded files are in both runs, unless the target has its own in their place.
     */
    g_autoptr(Target) files = target_new();
    Target recorded = *target;
    recorded.files = files->files;
    ARRAY_EACH (const EventFile, file, recording->start->policy_files) {
        g_autofree char *path =
            file->path && file->text ? target_resolve_path(target, file->path) : NULL;
        if (!path ||
            (g_strcmp0(file->scope, "project") == 0 && !policy_file_find(target->files, path)))
            continue;
        g_autoptr(GBytes) content = g_bytes_new(file->text, strlen(file->text));
        target_add_file(&recorded, path, content, file->executable);
    }
    g_autofree char *before = list_hooks(&recorded);
    g_autofree char *after = list_hooks(target);
    return !g_str_equal(before, after) || has_other_script(recording->start, target);
}

HookChange *hook_change_new(const Recording *recording, const Target *target, const NameMap *names,
                            OutsideEffects *effects)
{
    if (!hooks_differ(recording, target))
        return NULL;
    outside_effects_watch(effects);
    HookChange *change = g_new(HookChange, 1);
    *change = (HookChange){names, effects, mask_new(target->profile)};
    return change;
}

void hook_change_free(HookChange *change)
{
    if (change)
        mask_free(change->mask);
    g_free(change);
}

char *hook_change_find_sign(HookChange *change, const ReplayCall *call, const char *result)
{
    if (!change || !call->result)
        return NULL;
    g_autofree char *expected = name_map_rewrite(change->names, call->result);
    if (mask_text(change->mask, expected) != mask_text(change->mask, result))
        return g_strdup(MAY_REWRITE "its result is not the recorded one");
    const char *subject = outside_effects_find(change->effects, call, TRUE);
    return subject ? g_strconcat(MAY_REWRITE "it reaches ", subject,
                                 ", which a recording does not watch", NULL)
                   : NULL;
}
