#include "run/part_files.h"

#include "base/array.h"
#include "base/error.h"
#include "base/json_equal.h"
#include "policy/finder.h"
#include "sandbox/snapshot.h"

struct PartFiles {
    Testbed *testbed;
    GStrv spared;
    Snapshot *plain;      /* with no part's files */
    const Scenario *part; /* the latest, or NULL */
    Snapshot *ready;      /* with those of `part` */
};

/* What belongs to the harness, and the places where something is mounted. */
static GStrv list_spared(const Testbed *testbed)
{
    g_autoptr(GStrvBuilder) spared = g_strv_builder_new();
    Folders folders = target_folders(testbed->target);
    const Profile *profile = testbed->profile;
    char **lists[] = {profile ? profile->batch.state : NULL, profile ? profile->ignore : NULL};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        for (char **written = lists[i]; written && *written; written++) {
            g_autofree char *path = folders_expand(&folders, *written);
            gboolean has_own = lists[i] == profile->ignore && rootfs_exists(testbed->rootfs, path);
            if (!has_own)
                g_strv_builder_add(spared, path);
        }
    }
    ARRAY_EACH (const SandboxMount, mount, testbed->mounts)
        g_strv_builder_add(spared, mount->destination);
    return g_strv_builder_end(spared);
}

PartFiles *part_files_new(Testbed *testbed, GError **error)
{
    g_autoptr(PartFiles) files = g_new0(PartFiles, 1);
    files->testbed = testbed;
    files->spared = list_spared(testbed);
    files->plain = snapshot_take(testbed->rootfs, (const char *const *)files->spared, error);
    return files->plain ? g_steal_pointer(&files) : NULL;
}

void part_files_free(PartFiles *files)
{
    if (!files)
        return;
    snapshot_free(files->plain);
    snapshot_free(files->ready);
    g_strfreev(files->spared);
    g_free(files);
}

static gboolean undo_part(PartFiles *files, GError **error)
{
    const Testbed *testbed = files->testbed;
    Folders folders = target_folders(testbed->target);
    g_autoptr(GPtrArray) changed = g_ptr_array_new_with_free_func(g_free);
    if (!snapshot_restore(files->ready, changed, error))
        return FALSE;
    ARRAY_EACH (const char, path, testbed->profile ? changed : NULL) {
        if (policy_scope(testbed->profile, &folders, path) != POLICY_SCOPE_NONE)
            return error_set(error, ERROR_RUN, "the policy file %s was changed", path);
    }
    return TRUE;
}

static gboolean have_same_files(const Scenario *part, const Scenario *other)
{
    return g_strcmp0(part->setup, other->setup) == 0 &&
           (part->files == other->files || json_equal(part->files, other->files));
}

gboolean part_files_settle(PartFiles *files, GError **error)
{
    snapshot_free(files->ready);
    files->ready = snapshot_take(files->testbed->rootfs, (const char *const *)files->spared, error);
    return files->ready != NULL;
}

gboolean part_files_enter(PartFiles *files, const Scenario *part, GError **error)
{
    const Scenario *earlier = files->part;
    files->part = part;
    if (earlier && !undo_part(files, error))
        return FALSE;
    if (earlier && have_same_files(earlier, part))
        return TRUE;
    g_autoptr(GPtrArray) changed = g_ptr_array_new_with_free_func(g_free);
    return (!earlier || snapshot_restore(files->plain, changed, error)) &&
           testbed_add_scenario(files->testbed, part, error) && part_files_settle(files, error);
}
