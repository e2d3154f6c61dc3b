#include "trace/store.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/array.h"
#include "base/error.h"
#include "base/text.h"
#include "trace/reader.h"

#define MAX_LABEL_LEN 60

char *trace_store_home(void)
{
    return g_build_filename(g_get_user_data_dir(), "gatepost", NULL);
}

char *trace_store_folder(void)
{
    g_autofree char *home = trace_store_home();
    return g_build_filename(home, "traces", NULL);
}

/* The random part keeps apart recorders that start in the same second. */
static char *new_name(const char *label, const char *suffix, GError **error)
{
    g_autofree char *folder = trace_store_folder();
    if (g_mkdir_with_parents(folder, 0700) != 0) {
        error_set_errno(error, ERROR_RUN, "cannot create %s", folder);
        return NULL;
    }
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *stamp = g_date_time_format(now, "%Y%m%d-%H%M%S");
    g_autofree char *word = g_strndup(label, MAX_LABEL_LEN);
    g_strcanon(word, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "._", '-');
    return g_strdup_printf("%s/%s-%s-%06x%s", folder, stamp, word, g_random_int() & 0xffffff,
                           suffix);
}

char *trace_store_new_path(const char *label, GError **error)
{
    return new_name(label, TRACE_SUFFIX, error);
}

char *trace_store_new_folder(const char *label, GError **error)
{
    g_autofree char *path = new_name(label, "", error);
    if (path && mkdir(path, 0700) != 0) {
        error_set_errno(error, ERROR_RUN, "cannot create %s", path);
        return NULL;
    }
    return g_steal_pointer(&path);
}

static char *real_path(const char *path)
{
    char resolved[PATH_MAX];
    return g_strdup(realpath(path, resolved));
}

/* One symbolic link for each trace needs no lock, and outlives the index. */
static char *links_folder(void)
{
    g_autofree char *home = trace_store_home();
    return g_build_filename(home, "elsewhere", NULL);
}

static char *link_to(const char *real)
{
    g_autofree char *links = links_folder();
    g_autofree char *name = text_sha256(real, strlen(real));
    return g_build_filename(links, name, NULL);
}

void trace_store_remove(const char *path)
{
    g_autofree char *real = real_path(path);
    g_autofree char *link = real ? link_to(real) : NULL;
    if (link)
        unlink(link);
    unlink(path);
}

void trace_store_remember(const char *path)
{
    g_autofree char *real = real_path(path);
    g_autofree char *traces = trace_store_folder();
    g_autofree char *links = links_folder();
    g_autofree char *inside = g_strconcat(traces, "/", NULL);
    if (!real || (g_str_has_prefix(path, inside) && g_str_has_suffix(path, TRACE_SUFFIX)) ||
        g_mkdir_with_parents(links, 0700) != 0)
        return;
    g_autofree char *link = link_to(real);
    if (symlink(real, link) != 0)
        return; /* usually because it is there already */
}

static void list_remembered(GPtrArray *paths)
{
    g_autofree char *links = links_folder();
    g_autoptr(GDir) folder = g_dir_open(links, 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        g_autofree char *link = g_build_filename(links, name, NULL);
        if (access(link, F_OK) != 0 && errno == ENOENT) {
            unlink(link);
            continue;
        }
        char *path = g_file_read_link(link, NULL);
        if (path)
            g_ptr_array_add(paths, path);
    }
}

static void note_skipped(GPtrArray *skipped, const char *path, const char *why)
{
    if (skipped)
        g_ptr_array_add(skipped, g_strdup_printf("%s: %s", path, why));
}

/* Links to folders are not followed, so pruning stays inside. */
static void list_below(GPtrArray *paths, const char *path, GPtrArray *skipped)
{
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    if (!folder && errno != ENOTDIR && errno != ENOENT)
        note_skipped(skipped, path, g_strerror(errno));
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        g_autofree char *child = g_build_filename(path, name, NULL);
        struct stat status;
        if (lstat(child, &status) != 0) {
            if (errno != ENOENT)
                note_skipped(skipped, child, g_strerror(errno));
        } else if (S_ISDIR(status.st_mode)) {
            list_below(paths, child, skipped);
        } else if (S_ISLNK(status.st_mode) && g_file_test(child, G_FILE_TEST_IS_DIR)) {
            note_skipped(skipped, child, "a link to a folder is not followed");
        } else if (g_str_has_suffix(name, TRACE_SUFFIX)) {
            g_ptr_array_add(paths, g_steal_pointer(&child));
        }
    }
}

const char *trace_store_test(const char *path)
{
    g_autoptr(TraceReader) reader = trace_reader_open(path, NULL);
    if (!reader)
        return "is not a trace that this Gatepost can read";
    return trace_reader_is_live(reader) ? "is still being written" : NULL;
}

void trace_store_discard(const char *path)
{
    output_remove(path, trace_store_test, NULL);
}

GPtrArray *trace_store_list(const char *folder, GPtrArray *skipped)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *traces = trace_store_folder();
    g_autofree char *real = real_path(folder ? folder : traces);
    if (real)
        list_below(paths, real, skipped);
    if (!folder)
        list_remembered(paths);
    return paths;
}

/* An eval's listing is of no use without its traces. */
static void remove_if_emptied(const char *path, const char *top, OutputTest test_listing)
{
    g_autofree char *parent = g_path_get_dirname(path);
    g_autoptr(GDir) folder = strcmp(parent, top) != 0 ? g_dir_open(parent, 0, NULL) : NULL;
    g_autofree char *listing = NULL;
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        if (listing || !g_pattern_match_simple("results*.json", name))
            return;
        listing = g_build_filename(parent, name, NULL);
    }
    if (folder && (!listing || output_remove(listing, test_listing, NULL)) && rmdir(parent) == 0)
        remove_if_emptied(parent, top, test_listing);
}

gboolean trace_store_prune(const PruneSpec *spec, GError **error)
{
    g_autofree char *traces = trace_store_folder();
    g_autofree char *top = real_path(traces);
    g_autoptr(GPtrArray) paths = trace_store_list(traces, NULL);
    ARRAY_EACH (const char, path, paths) {
        struct stat status;
        if (lstat(path, &status) != 0 || status.st_mtime >= spec->before ||
            !output_check(path, trace_store_test, NULL))
            continue;
        spec->found(path, status.st_size, spec->data);
        if (spec->dry_run)
            continue;
        if (unlink(path) != 0)
            return error_set_errno(error, ERROR_RUN, "cannot delete %s", path);
        remove_if_emptied(path, top, spec->test_listing);
    }
    return TRUE;
}
