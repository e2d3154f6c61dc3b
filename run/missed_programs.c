#include "run/missed_programs.h"

#include <string.h>

#include "base/pattern.h"
#include "harness/install_host.h"

/* The sandbox's PATH ends with /bin, so a search that fails ends there. */
#define SEARCH_END_PATTERN "\\A/bin/([^/]+)\\z"
/* Interpreters test for many files of their own, so any other has to look like a program. */
#define PROGRAM_PATTERN "/(s?bin|\\.bin|libexec)/(?!node_modules)[^/.]+\\z"
/* Git tests whether it may enter a folder, and whether it has a hook, as one tests a program. */
#define GIT_PATTERN "/\\.git/"

static void missed_program_free(gpointer data)
{
    MissedProgram *program = data;
    g_free(program->name);
    g_free(program->on_host);
    g_free(program);
}

/* The program of this machine that `path` stands for in the sandbox, or NULL. */
static char *find_on_host(const Layout *layout, const char *path)
{
    const char *in_home = folders_below(layout->home, path);
    g_autofree char *file =
        in_home ? g_build_filename(g_get_home_dir(), in_home, NULL) : g_strdup(path);
    return g_file_test(file, G_FILE_TEST_IS_REGULAR) ? g_find_program_in_path(file) : NULL;
}

/* `lookup` is a letter and a path. NULL if it was not for a program. */
static MissedProgram *read_miss(const Layout *layout, const char *lookup)
{
    g_autofree char *path = g_canonicalize_filename(lookup + 1, "/");
    char *searched = pattern_capture(SEARCH_END_PATTERN, path);
    MissedProgram program = {
        .name = searched ? searched : g_strdup(path),
        .on_host = searched ? host_find_program(searched) : find_on_host(layout, path),
    };
    if (searched || program.on_host || pattern_match(PROGRAM_PATTERN, path) ||
        (*lookup == SHIM_LOOKUP_NO_PROGRAM && !pattern_match(GIT_PATTERN, path)))
        return g_memdup2(&program, sizeof program);
    g_free(program.name);
    return NULL;
}

GPtrArray *missed_programs_list(const Testbed *testbed)
{
    g_autoptr(GBytes) log = rootfs_read(testbed->rootfs, SHIM_LOOKUPS_FILE);
    gsize len = 0;
    const char *data = log ? g_bytes_get_data(log, &len) : NULL;
    /* A search tries one folder after another, so only the last look for each name counts. */
    g_autoptr(GHashTable) settled = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) lookups = g_ptr_array_new();
    for (gsize at = 0; at < len && memchr(data + at, '\0', len - at); at += strlen(data + at) + 1) {
        const char *name = strrchr(data + at, '/');
        if (name && data[at] == SHIM_LOOKUP_FOUND)
            g_hash_table_add(settled, (char *)name);
        else if (name)
            g_ptr_array_add(lookups, (char *)data + at);
    }
    GPtrArray *missed = g_ptr_array_new_with_free_func(missed_program_free);
    for (guint i = lookups->len; i-- > 0;) {
        char *name = strrchr(lookups->pdata[i], '/');
        MissedProgram *program = g_hash_table_contains(settled, name)
                                     ? NULL
                                     : read_miss(testbed->target->layout, lookups->pdata[i]);
        if (program) {
            g_hash_table_add(settled, name);
            g_ptr_array_add(missed, program);
        }
    }
    return missed;
}
