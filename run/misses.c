#include "run/misses.h"

#include <string.h>

#include "base/pattern.h"
#include "base/text.h"
#include "harness/install_host.h"

#define MAX_NAME_COLUMNS 200

/* Interpreters test for many files of their own, so a path has to look like that of a program. */
#define PROGRAM_PATTERN "/(s?bin|\\.bin|libexec)/(?!node_modules)[^/.]+\\z"
/* Git tests whether it may enter a folder, and whether it has a hook, as one tests a program. */
#define GIT_PATTERN "/\\.git/"
/* Where interpreters and libraries look for what they can do without. */
#define SYSTEM_PATTERN "\\A/(usr|lib\\w*|s?bin|etc|proc|sys|dev|run|var)/|/node_modules\\z"

/* The latest lookups of one process, if all of them were for one name and none found it. */
typedef struct {
    char *path; /* of the last */
    char *on_host;
    guint count;
    gboolean is_run;
} Search;

static void miss_free(gpointer data)
{
    Miss *miss = data;
    g_free(miss->name);
    g_free(miss->on_host);
    g_free(miss);
}

static void search_free(gpointer data)
{
    Search *search = data;
    g_free(search->path);
    g_free(search->on_host);
    g_free(search);
}

/* What `path` stands for on this machine, or NULL if that does not exist either. */
static char *find_on_host(const Layout *layout, const char *path)
{
    const char *in_home = folders_below(layout->home, path);
    g_autofree char *file =
        in_home ? g_build_filename(g_get_home_dir(), in_home, NULL) : g_strdup(path);
    return g_file_test(file, G_FILE_TEST_EXISTS) ? g_steal_pointer(&file) : NULL;
}

/* Whether a file that is missing there shows a lack of the sandbox's. A run's workspace and /tmp
 * are meant to be new, and programs look for their own settings in the home. */
static gboolean is_lack(const Layout *layout, const Search *search)
{
    const char *in_home = folders_below(layout->home, search->path);
    if (pattern_match(SYSTEM_PATTERN, search->path) ||
        text_path_is_within(search->path, layout->workspace))
        return FALSE;
    return search->on_host || (in_home ? *in_home != '.'
                                       : !text_path_is_within(search->path, LAYOUT_TEMPORARY) &&
                                             !layout_holds(layout, search->path));
}

static void add_miss(GPtrArray *misses, const Layout *layout, const Search *search)
{
    const char *name = strrchr(search->path, '/') + 1;
    gboolean is_on_path = search->count > 1 && pattern_match("/bin/[^/]+\\z", search->path);
    g_autofree char *program = search->on_host ? g_find_program_in_path(search->on_host) : NULL;
    gboolean is_program = is_on_path || program || pattern_match(PROGRAM_PATTERN, search->path) ||
                          (search->is_run && !pattern_match(GIT_PATTERN, search->path));
    if (!is_program && !is_lack(layout, search))
        return;
    Miss miss = {
        .name = g_strdup(is_on_path ? name : search->path),
        .on_host = is_on_path && !program ? host_find_program(name) : g_strdup(search->on_host),
        .is_program = is_program,
    };
    g_ptr_array_add(misses, g_memdup2(&miss, sizeof miss));
}

/* Whether `path` is the next try of the search: in another folder, or with an extension. */
static gboolean continues(const Search *search, const char *path)
{
    const char *name = strrchr(search->path, '/');
    const char *next = strrchr(path, '/');
    return g_str_equal(name, next) ||
           (g_str_has_prefix(path, search->path) && path[strlen(search->path)] == '.');
}

/* `searches` are by process. */
static void read_lookup(GPtrArray *misses, GHashTable *searches, const Layout *layout,
                        const char *lookup)
{
    char *kind = NULL;
    gpointer pid = GINT_TO_POINTER(g_ascii_strtoll(lookup, &kind, 10));
    if (!*kind)
        return;
    g_autofree char *path = g_canonicalize_filename(kind + 1, "/");
    Search *search = g_hash_table_lookup(searches, pid);
    gboolean is_same = search && continues(search, path);
    if (search && !is_same)
        add_miss(misses, layout, search);
    if (*kind == SHIM_LOOKUP_FOUND) {
        g_hash_table_remove(searches, pid);
        return;
    }
    if (!is_same) {
        search = g_new0(Search, 1);
        g_hash_table_insert(searches, pid, search);
    }
    if (!search->on_host)
        search->on_host = find_on_host(layout, path);
    search->count++;
    search->is_run |= *kind == SHIM_LOOKUP_NO_PROGRAM;
    g_free(search->path);
    search->path = g_steal_pointer(&path);
}

GPtrArray *misses_list(const Testbed *testbed)
{
    const Layout *layout = testbed->target->layout;
    g_autoptr(GBytes) log = rootfs_read(testbed->rootfs, SHIM_LOOKUPS_FILE);
    gsize len = 0;
    const char *data = log ? g_bytes_get_data(log, &len) : NULL;
    GPtrArray *misses = g_ptr_array_new_with_free_func(miss_free);
    g_autoptr(GHashTable) searches = g_hash_table_new_full(NULL, NULL, NULL, search_free);
    for (gsize at = 0; at < len && memchr(data + at, '\0', len - at); at += strlen(data + at) + 1)
        read_lookup(misses, searches, layout, data + at);
    g_autoptr(GList) unfinished = g_hash_table_get_values(searches);
    for (const GList *link = unfinished; link; link = link->next)
        add_miss(misses, layout, link->data);
    return misses;
}

char *miss_describe(const Miss *miss)
{
    g_autofree char *name = text_line(miss->name, MAX_NAME_COLUMNS);
    gboolean is_on_path = !g_path_is_absolute(miss->name);
    if (!miss->on_host)
        return g_strdup_printf("`%s`, which is missing. Supply it with the target's %s, or set "
                               "`check_hooks: false` if it is not needed",
                               name, is_on_path ? "`mounts` and `path`" : "`mounts` or `files`");
    g_autofree char *place = text_line(miss->on_host, MAX_NAME_COLUMNS);
    return g_strdup_printf("`%s`, which only this machine has. Add %s to the target's `mounts`%s",
                           name, place, is_on_path ? ", and its folder to `path`" : "");
}
