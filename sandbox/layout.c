#include "sandbox/layout.h"

#include <string.h>

#include "base/error.h"
#include "base/text.h"

#define DEFAULT_WORKSPACE "/sandbox/workspace"
#define FOLDER_COUNT 5

const Layout layout_default = {
    .home = "/sandbox/home",
    .workspace = DEFAULT_WORKSPACE,
    .repository = DEFAULT_WORKSPACE,
};

static const char *const taken[] = {
    "/bin",  "/dev", "/etc", "/lib",         "/lib32",       "/lib64",       "/proc",
    "/sbin", "/sys", "/usr", LAYOUT_HARNESS, LAYOUT_RUNTIME, LAYOUT_OUTSIDE,
};

static gboolean check_is_free(const char *path, GError **error)
{
    /* Making a path canonical leaves these two. */
    if (g_str_has_prefix(path, "//"))
        return error_set(error, ERROR_INPUT, "it starts with two slashes");
    if (g_str_equal(path, "/") || g_str_equal(path, LAYOUT_TEMPORARY))
        return error_set(error, ERROR_INPUT, "the sandbox has its own %s; name a place below it",
                         path);
    for (size_t i = 0; i < G_N_ELEMENTS(taken); i++) {
        if (text_path_is_within(path, taken[i]) || text_path_is_within(taken[i], path))
            return error_set(error, ERROR_INPUT, "the sandbox has its own %s", taken[i]);
    }
    return TRUE;
}

gboolean layout_check_file(const char *path, GError **error)
{
    return g_str_has_prefix(path, "/etc/") || g_str_has_prefix(path, LAYOUT_OUTSIDE "/") ||
           check_is_free(path, error);
}

gboolean layout_check_place(const char *path, GError **error)
{
    if (!check_is_free(path, error))
        return FALSE;
    g_autofree char *shown = text_safe(path, -1);
    /* Such a path would be misread in PATH, in /etc/passwd, or in a harness's JSON or TOML. */
    if (!g_str_equal(shown, path) || strpbrk(path, ":\"\\\n\t"))
        return error_set(error, ERROR_INPUT,
                         "it holds a colon, a double quote, a backslash or a control character");
    return TRUE;
}

/* Fills `folders`, and ends it with NULL. */
static void list_folders(const Layout *layout, const char *folders[FOLDER_COUNT + 1])
{
    const char *all[FOLDER_COUNT] = {layout->home, layout->workspace, layout->repository,
                                     layout->main_checkout, LAYOUT_OUTSIDE};
    for (size_t i = 0; i < FOLDER_COUNT; i++) {
        if (all[i])
            *folders++ = all[i];
    }
    *folders = NULL;
}

char *layout_first_folder(const char *path)
{
    size_t start =
        strlen(g_str_has_prefix(path, LAYOUT_TEMPORARY "/") ? LAYOUT_TEMPORARY "/" : "/");
    return g_strndup(path, start + strcspn(path + start, "/"));
}

GStrv layout_writable_folders(const Layout *layout)
{
    const char *folders[FOLDER_COUNT + 1];
    list_folders(layout, folders);
    GStrv writable = g_new0(char *, FOLDER_COUNT + 1);
    size_t count = 0;
    for (const char **folder = folders; *folder; folder++) {
        g_autofree char *first = layout_first_folder(*folder);
        if (!g_strv_contains((const char *const *)writable, first))
            writable[count++] = g_steal_pointer(&first);
    }
    return writable;
}

gboolean layout_holds(const Layout *layout, const char *path)
{
    g_auto(GStrv) writable = layout_writable_folders(layout);
    for (char **folder = writable; *folder; folder++) {
        if (text_path_is_within(path, *folder) && !g_str_equal(path, *folder))
            return TRUE;
    }
    return FALSE;
}

const char *layout_find_hidden(const Layout *layout, const char *path)
{
    const char *folders[FOLDER_COUNT + 1];
    list_folders(layout, folders);
    for (const char **folder = folders; *folder; folder++) {
        if (text_path_is_within(*folder, path))
            return *folder;
    }
    return NULL;
}
