#include "policy/checkout.h"

#include <stdlib.h>

#include "base/pattern.h"
#include "policy/folders.h"

/* In a linked worktree `.git` is a file that names MAIN/.git/worktrees/NAME. A submodule's, and
 * that of a bare repository's worktree, name other places. */
static char *find_main_checkout(const char *top, const char *git)
{
    g_autofree char *link = NULL;
    if (g_file_test(git, G_FILE_TEST_IS_REGULAR))
        g_file_get_contents(git, &link, NULL, NULL);
    g_autofree char *written = pattern_capture("\\Agitdir: (.*)/\\.git/worktrees/", link);
    g_autofree char *path = written ? g_canonicalize_filename(written, top) : NULL;
    return path ? realpath(path, NULL) : NULL;
}

Checkout checkout_find(const char *folder)
{
    g_auto(GStrv) parents = folders_upward(folder, NULL);
    for (char **top = parents; *top; top++) {
        g_autofree char *git = g_build_filename(*top, ".git", NULL);
        if (g_file_test(git, G_FILE_TEST_EXISTS))
            return (Checkout){g_strdup(*top), find_main_checkout(*top, git)};
    }
    return (Checkout){0};
}

void checkout_clear(Checkout *checkout)
{
    g_clear_pointer(&checkout->top, g_free);
    g_clear_pointer(&checkout->main_checkout, g_free);
}
