#include "recorder/record/processes.h"

#include <string.h>

#include "base/array.h"
#include "base/pattern.h"
#include "recorder/record/leftovers.h"
#include "recorder/record/program.h"

/* In /proc/PID/stat, the name ends at the last bracket. The state and the parent follow it, and the
 * start time is 18 fields further on. */
#define PARENT_PATTERN "(?s)\\A.*\\) \\S+ (\\d+)"
#define START_PATTERN "(?s)\\A.*\\)(?: \\S+){19} (\\d+)"
#define TERMINAL_PATTERN "\\A/dev/(pts/|tty|console)"
#define MAX_ANCESTORS 64

void harness_process_free(HarnessProcess *process)
{
    if (!process)
        return;
    g_free(process->id);
    g_strfreev(process->argv);
    g_strfreev(process->env);
    g_free(process->folder);
    g_free(process);
}

/* The items of a file in which each ends with a zero byte. None if the process is gone. */
static GStrv read_items(pid_t pid, const char *name)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/%s", pid, name);
    g_autofree char *data = NULL;
    gsize len = 0;
    g_file_get_contents(path, &data, &len, NULL);
    g_autoptr(GStrvBuilder) items = g_strv_builder_new();
    for (gsize at = 0; at < len; at += strlen(data + at) + 1)
        g_strv_builder_add(items, data + at);
    return g_strv_builder_end(items);
}

static char *read_link(pid_t pid, const char *name)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/%s", pid, name);
    return g_file_read_link(path, NULL);
}

static char *read_status(pid_t pid, const char *pattern)
{
    g_auto(GStrv) text = read_items(pid, "stat");
    return pattern_capture(pattern, text[0]);
}

static pid_t find_parent(pid_t pid)
{
    g_autofree char *parent = read_status(pid, PARENT_PATTERN);
    return parent ? (pid_t)g_ascii_strtoll(parent, NULL, 10) : 0;
}

/* An SDK asks for the version in a process of its own. */
static gboolean is_harness(const Profile *profile, pid_t pid)
{
    g_auto(GStrv) argv = read_items(pid, "cmdline");
    int at = argv[0] ? program_find_word(profile, argv) : -1;
    return at >= 0 && !pattern_match("\\A(-v|-V|--version)\\z", argv[at + 1]);
}

static gboolean has_ancestor(GHashTable *pids, pid_t pid)
{
    for (int depth = 0; depth < MAX_ANCESTORS && (pid = find_parent(pid)) > 1; depth++) {
        if (g_hash_table_contains(pids, GINT_TO_POINTER(pid)))
            return TRUE;
    }
    return FALSE;
}

/* Node.js keeps the title of a process where its arguments were, and clears the rest. */
static gboolean is_written_over(char **argv)
{
    for (char **word = argv + 1; *word; word++) {
        if (**word)
            return FALSE;
    }
    return argv[1] != NULL;
}

static gboolean is_piped(pid_t pid, const char *descriptor)
{
    g_autofree char *file = read_link(pid, descriptor);
    return !pattern_match(TERMINAL_PATTERN, file);
}

/* NULL if it has ended, or is not ours to look into. */
static HarnessProcess *read_process(pid_t pid)
{
    g_autofree char *started = read_status(pid, START_PATTERN);
    HarnessProcess *process = g_new(HarnessProcess, 1);
    *process = (HarnessProcess){
        .id = g_strdup_printf("%d %s", pid, started ? started : ""),
        .argv = read_items(pid, "cmdline"),
        .env = read_items(pid, "environ"),
        .piped_input = is_piped(pid, "fd/0"),
        .piped_output = is_piped(pid, "fd/1"),
    };
    process->folder = read_link(pid, "cwd");
    if (!process->folder || !process->argv[0])
        g_clear_pointer(&process, harness_process_free);
    else if (is_written_over(process->argv))
        g_clear_pointer(&process->argv, g_strfreev);
    return process;
}

GPtrArray *processes_find(const Profile *profile, rlim_t mark)
{
    g_autoptr(GArray) marked = leftovers_list(mark);
    g_autoptr(GHashTable) harnesses = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < marked->len; i++) {
        if (is_harness(profile, g_array_index(marked, pid_t, i)))
            g_hash_table_add(harnesses, GINT_TO_POINTER(g_array_index(marked, pid_t, i)));
    }
    GPtrArray *found = g_ptr_array_new_with_free_func((GDestroyNotify)harness_process_free);
    for (guint i = 0; i < marked->len; i++) {
        pid_t pid = g_array_index(marked, pid_t, i);
        gboolean is_outermost =
            g_hash_table_contains(harnesses, GINT_TO_POINTER(pid)) && !has_ancestor(harnesses, pid);
        HarnessProcess *process = is_outermost ? read_process(pid) : NULL;
        if (process)
            g_ptr_array_add(found, process);
    }
    return found;
}
