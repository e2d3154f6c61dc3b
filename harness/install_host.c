#include "harness/install_host.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"

#define NODE_MODULES "/node_modules/"
#define MAX_SHEBANG_BYTES 256
/* A script, its interpreter, and that one's. */
#define MAX_DEPTH 4

/* Where mounts and folders for PATH are added, and how many interpreters deep. */
typedef struct {
    GPtrArray *mounts;
    GPtrArray *path;
    int depth;
} Additions;

static gboolean show_program(Additions to, const char *name);

static void add_mount(Additions to, const char *path)
{
    ARRAY_EACH (const SandboxMount, mount, to.mounts) {
        if (g_str_equal(mount->destination, path))
            return;
    }
    if (!sandbox_shows(path))
        g_ptr_array_add(to.mounts, sandbox_mount_new(path, path));
}

static gboolean has_entry(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

char *host_installation_of(const char *file)
{
    const char *modules = strstr(file, NODE_MODULES);
    if (modules)
        return g_strndup(file, modules - file + strlen(NODE_MODULES) - 1);
    g_autofree char *prefix = g_canonicalize_filename("../..", file);
    g_autofree char *name = g_path_get_basename(file);
    g_autofree char *library = g_build_filename("lib", name, "os.py", NULL);
    gboolean is_prefix = has_entry(prefix, "pyvenv.cfg") || has_entry(prefix, "conda-meta") ||
                         has_entry(prefix, library);
    return g_strdup(is_prefix ? prefix : file);
}

/* The words after "#!", or NULL. */
static GStrv read_shebang(const char *file)
{
    char line[MAX_SHEBANG_BYTES] = "";
    FILE *stream = g_file_test(file, G_FILE_TEST_IS_REGULAR) ? fopen(file, "re") : NULL;
    if (!stream)
        return NULL;
    gboolean is_script = fgets(line, sizeof line, stream) && g_str_has_prefix(line, "#!");
    fclose(stream);
    GStrv words = NULL;
    return is_script && g_shell_parse_argv(line + 2, NULL, &words, NULL) ? words : NULL;
}

static void show_file(Additions to, const char *file)
{
    g_autofree char *real = realpath(file, NULL);
    if (!real || to.depth++ == MAX_DEPTH)
        return;
    g_autofree char *around = host_installation_of(file);
    g_autofree char *around_real = host_installation_of(real);
    add_mount(to, around);
    add_mount(to, around_real);
    g_auto(GStrv) words = read_shebang(real);
    if (!words)
        return;
    if (!g_str_has_suffix(words[0], "/env")) {
        show_file(to, words[0]);
        return;
    }
    char **name = words + 1;
    while (*name && (**name == '-' || strchr(*name, '=')))
        name++;
    if (*name)
        show_program(to, *name);
}

/* A version manager's shim is a script that needs the whole manager, so it is passed over. */
char *host_find_program(const char *name)
{
    const char *path = g_getenv("PATH");
    g_auto(GStrv) folders = g_strsplit(path ? path : SANDBOX_SYSTEM_PATH, ":", -1);
    for (char **folder = folders; *folder; folder++) {
        g_autofree char *file = g_build_filename(*folder, name, NULL);
        if (g_path_is_absolute(*folder) && !g_str_has_suffix(*folder, "/shims") &&
            g_file_test(file, G_FILE_TEST_IS_REGULAR) &&
            g_file_test(file, G_FILE_TEST_IS_EXECUTABLE))
            return g_canonicalize_filename(file, NULL);
    }
    return NULL;
}

static gboolean show_program(Additions to, const char *name)
{
    g_autofree char *file = host_find_program(name);
    if (!file)
        return FALSE;
    show_file(to, file);
    g_autofree char *folder = g_path_get_dirname(file);
    g_auto(GStrv) system = g_strsplit(SANDBOX_SYSTEM_PATH, ":", -1);
    if (!g_strv_contains((const char *const *)system, folder) &&
        !g_ptr_array_find_with_equal_func(to.path, folder, g_str_equal, NULL))
        g_ptr_array_add(to.path, g_steal_pointer(&folder));
    return TRUE;
}

void host_show_file(const char *file, GPtrArray *mounts, GPtrArray *path)
{
    show_file((Additions){.mounts = mounts, .path = path}, file);
}

gboolean host_show_program(const char *name, GPtrArray *mounts, GPtrArray *path)
{
    return show_program((Additions){.mounts = mounts, .path = path}, name);
}
