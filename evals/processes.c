#include "evals/processes.h"

#include <string.h>
#include <unistd.h>

#include "base/array.h"
#include "base/pattern.h"

/* Empty if the process has gone. */
static char *read_proc(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) ? text : g_strdup("");
}

/* The folder in /proc of each of its threads. */
static GPtrArray *list_threads(int pid)
{
    GPtrArray *threads = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *path = g_strdup_printf("/proc/%d/task", pid);
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));)
        g_ptr_array_add(threads, g_build_filename(path, name, NULL));
    return threads;
}

static void add_children(GArray *pids, int parent)
{
    g_autoptr(GPtrArray) threads = list_threads(parent);
    ARRAY_EACH (const char, thread, threads) {
        g_autofree char *list = read_proc(thread, "children");
        for (char *at = list; g_ascii_isdigit(*at); at++) {
            int pid = (int)g_ascii_strtoll(at, &at, 10);
            g_array_append_val(pids, pid);
        }
    }
}

/* Process 1 of the outermost sandbox below this process, or 0. */
static int find_init(void)
{
    g_autoptr(GArray) pids = g_array_new(FALSE, FALSE, sizeof(int));
    add_children(pids, getpid());
    for (guint i = 0; i < pids->len; i++) {
        int pid = g_array_index(pids, int, i);
        g_autofree char *folder = g_strdup_printf("/proc/%d", pid);
        g_autofree char *status = read_proc(folder, "status");
        if (pattern_match("(?m)^NSpid:.*\\t1$", status))
            return pid;
        add_children(pids, pid);
    }
    return 0;
}

/* Process 1 adopts whatever outlives its parent. */
GHashTable *processes_list_detached(void)
{
    g_autoptr(GArray) pids = g_array_new(FALSE, FALSE, sizeof(int));
    add_children(pids, find_init());
    GHashTable *detached = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < pids->len; i++)
        g_hash_table_add(detached, GINT_TO_POINTER(g_array_index(pids, int, i)));
    return detached;
}

gboolean processes_have_detached(GHashTable *earlier)
{
    g_autoptr(GHashTable) detached = processes_list_detached();
    g_autoptr(GList) pids = g_hash_table_get_keys(detached);
    for (const GList *link = pids; link; link = link->next) {
        if (!g_hash_table_contains(earlier, link->data))
            return TRUE;
    }
    return FALSE;
}

gboolean processes_are_busy(void)
{
    g_autoptr(GArray) pids = g_array_new(FALSE, FALSE, sizeof(int));
    add_children(pids, find_init());
    for (guint i = 0; i < pids->len; i++) {
        g_autoptr(GPtrArray) threads = list_threads(g_array_index(pids, int, i));
        ARRAY_EACH (const char, thread, threads) {
            /* The state follows the program's name, which is in brackets and may hold any. */
            g_autofree char *stat = read_proc(thread, "stat");
            const char *name_end = strrchr(stat, ')');
            if (name_end &&
                (g_str_has_prefix(name_end, ") R") || g_str_has_prefix(name_end, ") D")))
                return TRUE;
        }
        add_children(pids, g_array_index(pids, int, i));
    }
    return FALSE;
}
