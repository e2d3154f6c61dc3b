#include "run/repository.h"

#include <string.h>

/* A harness tells its model the status, which would name each of the scenario's files at once. */
#define CONFIG                                                                                     \
    "[core]\n\trepositoryformatversion = 0\n\tfilemode = true\n\tbare = false\n"                   \
    "[status]\n\tshowUntrackedFiles = no\n"

/* A target or a scenario may have put a file of its own there. */
static gboolean write_new(Rootfs *rootfs, const char *folder, const char *name, const char *text,
                          GError **error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autoptr(GBytes) content = g_bytes_new(text, strlen(text));
    return rootfs_exists(rootfs, path) || rootfs_write(rootfs, path, content, 0644, error);
}

static gboolean make_git_folder(Rootfs *rootfs, const char *checkout, GError **error)
{
    static const char *const folders[] = {"hooks", "info", "objects", "refs/heads", "refs/tags"};
    g_autofree char *git = g_build_filename(checkout, ".git", NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(folders); i++) {
        g_autofree char *folder = g_build_filename(git, folders[i], NULL);
        if (!rootfs_make_folder(rootfs, folder, error))
            return FALSE;
    }
    return write_new(rootfs, git, "config", CONFIG, error) &&
           write_new(rootfs, git, "HEAD", "ref: refs/heads/main\n", error);
}

/* The worktree has the branch main, which scenarios count on, so the main checkout has another. */
static gboolean make_worktree(Rootfs *rootfs, const Layout *layout, GError **error)
{
    g_autofree char *own =
        g_build_filename(layout->main_checkout, ".git", "worktrees", "worktree", NULL);
    g_autofree char *forward = g_strconcat("gitdir: ", own, "\n", NULL);
    g_autofree char *back = g_strconcat(layout->repository, "/.git\n", NULL);
    return write_new(rootfs, layout->main_checkout, ".git/HEAD", "ref: refs/heads/trunk\n",
                     error) &&
           make_git_folder(rootfs, layout->main_checkout, error) &&
           write_new(rootfs, own, "HEAD", "ref: refs/heads/main\n", error) &&
           write_new(rootfs, own, "commondir", "../..\n", error) &&
           write_new(rootfs, own, "gitdir", back, error) &&
           write_new(rootfs, layout->repository, ".git", forward, error);
}

static gboolean is_in_repository(const Rootfs *rootfs, const char *folder)
{
    g_autofree char *git = g_build_filename(folder, ".git", NULL);
    g_autofree char *head = g_build_filename(git, "HEAD", NULL);
    g_autoptr(GBytes) pointer = rootfs_read(rootfs, git);
    if (pointer || rootfs_exists(rootfs, head))
        return TRUE;
    g_autofree char *parent = g_path_get_dirname(folder);
    return !g_str_equal(parent, "/") && is_in_repository(rootfs, parent);
}

gboolean repository_make(Rootfs *rootfs, GError **error)
{
    const Layout *layout = rootfs_layout(rootfs);
    if (!layout->repository || is_in_repository(rootfs, layout->workspace))
        return TRUE;
    return layout->main_checkout ? make_worktree(rootfs, layout, error)
                                 : make_git_folder(rootfs, layout->repository, error);
}

gboolean repository_is_elsewhere(const Layout *layout)
{
    return layout->main_checkout ||
           (layout->repository && !g_str_equal(layout->repository, layout->workspace));
}

char *repository_git_folder(const Layout *layout)
{
    if (!repository_is_elsewhere(layout))
        return g_strdup(".git");
    return g_build_filename(layout->main_checkout ? layout->main_checkout : layout->repository,
                            ".git", NULL);
}
