#include "replay/rerun/workspace_copy.h"

#include <dirent.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

#include "base/array.h"
#include "harness/own_files.h"
#include "policy/checkout.h"
#include "recorder/package_folders.h"
#include "trace/event_text.h"

/* A folder of packages with fewer entries is copied sooner than it is mounted. */
#define LARGE_ENTRIES 1000

static const char *const package_folders[] = {PACKAGE_FOLDERS, NULL};

typedef struct {
    const WorkspaceCopySpec *spec;
    WorkspaceCopy *copy;
    GStrvBuilder *left_out; /* host paths */
    gint64 started_us;      /* when the recording did */
} Survey;

static gboolean is_folder(DIR *listing, const struct dirent *entry)
{
    struct stat status;
    if (g_str_equal(entry->d_name, ".") || g_str_equal(entry->d_name, ".."))
        return FALSE;
    if (entry->d_type != DT_UNKNOWN)
        return entry->d_type == DT_DIR;
    return fstatat(dirfd(listing), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
           S_ISDIR(status.st_mode);
}

/* Stops counting at `most`. */
static guint count_entries(const char *folder, guint most)
{
    DIR *listing = opendir(folder);
    guint count = 0;
    for (const struct dirent *entry; listing && count < most && (entry = readdir(listing));) {
        g_autofree char *child = g_build_filename(folder, entry->d_name, NULL);
        count++;
        count += is_folder(listing, entry) ? count_entries(child, most - count) : 0;
    }
    if (listing)
        closedir(listing);
    return count;
}

/* `path` is that of a folder, from the top. */
static gboolean is_listed(const Survey *survey, const GPtrArray *written, const char *path)
{
    g_autofree char *wanted = g_strconcat(path, "/", NULL);
    ARRAY_EACH (const char, entry, written) {
        g_autofree char *from_top = g_build_filename(survey->spec->subfolder, entry, NULL);
        if (g_str_equal(from_top, wanted))
            return TRUE;
    }
    return FALSE;
}

/* A mount can be emptied, but not removed or renamed. A call that was refused may now run. */
static gboolean may_be_removed(const Survey *survey, const char *path, const char *name)
{
    g_autofree char *literal = g_regex_escape_string(name, -1);
    g_autofree char *removal =
        g_strdup_printf("\\b(rm|rmdir|rimraf|mv)\\s[^;&|]*%s/?(?![\\w/.*-])", literal);
    return written_paths_has_call(survey->spec->recording, removal) ||
           is_listed(survey, survey->spec->written->deleted, path);
}

static void survey_packages(Survey *survey, const char *path, const char *name)
{
    const WorkspaceCopySpec *spec = survey->spec;
    g_autofree char *folder = g_build_filename(spec->source, path, NULL);
    if (is_listed(survey, spec->written->created, path)) {
        g_strv_builder_add(survey->left_out, folder);
        return;
    }
    if (count_entries(folder, LARGE_ENTRIES) < LARGE_ENTRIES ||
        may_be_removed(survey, path, name) || own_files_track(spec->source, folder) ||
        !sandbox_can_layer(folder))
        return;
    g_autofree char *destination = g_build_filename(spec->top, path, NULL);
    SandboxMount *layer = sandbox_mount_new(folder, destination);
    layer->layered = TRUE;
    g_ptr_array_add(survey->copy->layers, layer);
    g_strv_builder_add(survey->left_out, folder);
}

static gboolean is_older(DIR *listing, gint64 time_us)
{
    struct statx status;
    return statx(dirfd(listing), "", AT_EMPTY_PATH, STATX_BTIME, &status) == 0 &&
           (status.stx_mask & STATX_BTIME) &&
           status.stx_btime.tv_sec * G_USEC_PER_SEC + status.stx_btime.tv_nsec / 1000 < time_us;
}

/* `path` is from the top. */
static void survey_folder(Survey *survey, const char *path)
{
    g_autofree char *folder = g_build_filename(survey->spec->source, path, NULL);
    DIR *listing = opendir(folder);
    if (!listing)
        return;
    if (is_older(listing, survey->started_us))
        g_hash_table_add(survey->copy->older, g_strdup(path));
    for (const struct dirent *entry; (entry = readdir(listing));) {
        if (!is_folder(listing, entry) || g_str_equal(entry->d_name, ".git"))
            continue;
        g_autofree char *child = g_build_filename(path, entry->d_name, NULL);
        if (g_strv_contains(package_folders, entry->d_name))
            survey_packages(survey, child, entry->d_name);
        else
            survey_folder(survey, child);
    }
    closedir(listing);
}

char *workspace_copy_find_git(const char *source, char **worktree)
{
    g_autofree char *own = g_build_filename(source, ".git", NULL);
    if (g_file_test(own, G_FILE_TEST_IS_DIR))
        return g_steal_pointer(&own);
    g_auto(Checkout) checkout = checkout_find(source);
    g_autofree char *link = NULL;
    if (!checkout.main_checkout || !g_file_get_contents(own, &link, NULL, NULL))
        return NULL;
    if (worktree)
        *worktree = g_path_get_basename(g_strchomp(link));
    return g_build_filename(checkout.main_checkout, ".git", NULL);
}

WorkspaceCopy *workspace_copy_new(const Rootfs *rootfs, const WorkspaceCopySpec *spec,
                                  GError **error)
{
    g_autoptr(WorkspaceCopy) copy = g_new(WorkspaceCopy, 1);
    copy->layers = g_ptr_array_new_with_free_func((GDestroyNotify)sandbox_mount_free);
    copy->older = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GStrvBuilder) paths = g_strv_builder_new();
    g_autofree char *own_git = g_build_filename(spec->source, ".git", NULL);
    /* The temporary folder may lie in the user's. */
    g_autofree char *temporary = g_path_get_dirname(rootfs_root(rootfs));
    g_strv_builder_add_many(paths, own_git, temporary, NULL);
    Survey survey = {spec, copy, paths, event_time_us(spec->recording->events->pdata[0])};
    survey_folder(&survey, "");
    g_auto(GStrv) left_out = g_strv_builder_end(paths);
    g_autofree char *git = workspace_copy_find_git(spec->source, NULL);
    gboolean copied =
        rootfs_copy_in(rootfs, spec->source, spec->top, (const char *const *)left_out, error) &&
        (!git || rootfs_copy_in(rootfs, git, spec->git, NULL, error));
    return copied ? g_steal_pointer(&copy) : NULL;
}

void workspace_copy_free(WorkspaceCopy *copy)
{
    if (!copy)
        return;
    g_ptr_array_unref(copy->layers);
    g_hash_table_unref(copy->older);
    g_free(copy);
}

/* The trace or the target may have put a link or a file in such a folder's place. */
void workspace_copy_mount(WorkspaceCopy *copy, Testbed *testbed)
{
    arena_keep(testbed->arena, g_ptr_array_ref(copy->layers), (GDestroyNotify)g_ptr_array_unref);
    ARRAY_EACH (SandboxMount, layer, copy->layers) {
        if (rootfs_make_mount_point(testbed->rootfs, layer->destination, TRUE, NULL))
            g_ptr_array_insert(testbed->mounts, 0, layer);
    }
}
