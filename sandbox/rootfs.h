/* The throw-away files of one run: the folders of its layout, and what the run adds elsewhere, as
 * in /etc. Paths here are the ones seen inside the sandbox.
 *
 * Once anything has run in a rootfs its content is hostile. Links resolve as they would inside the
 * sandbox, never to the host, and only regular files are opened. */
#pragma once

#include <glib.h>

#include "sandbox/layout.h"

#define ROOTFS_HOST "sandbox"
#define ROOTFS_USER "user"
#define ROOTFS_USER_ID 1000

#define ROOTFS_MAX_READ_BYTES (64 << 20)

typedef struct Rootfs Rootfs;

/* Whether no program can run from this folder of the host's, in a sandbox either. */
gboolean rootfs_is_noexec(const char *folder);

/* Makes a rootfs inside `folder`, an existing private folder that its owner removes afterwards.
 * `layout` is borrowed. */
Rootfs *rootfs_new(const char *folder, const Layout *layout, GError **error);
void rootfs_free(Rootfs *rootfs);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rootfs, rootfs_free)

/* The host folder that stands for / in the paths of this rootfs. */
const char *rootfs_root(const Rootfs *rootfs);

const Layout *rootfs_layout(const Rootfs *rootfs);

/* A descriptor of the folder, for the caller to close; or -1. */
int rootfs_open_folder(const Rootfs *rootfs, const char *path);

/* Copies what a folder of the host's holds into `path`, following no link. Nothing may have run in
 * the rootfs yet. `left_out`, which may be NULL, has paths below `source` that are not copied; with
 * it, `path` must be empty. */
gboolean rootfs_copy_in(const Rootfs *rootfs, const char *source, const char *path,
                        const char *const *left_out, GError **error);

/* Renames a file or folder, and makes the folders that lead to `to`. */
gboolean rootfs_move(const Rootfs *rootfs, const char *from, const char *to, GError **error);

/* Makes a folder unless it is there, and those that lead to it. */
gboolean rootfs_make_folder(const Rootfs *rootfs, const char *path, GError **error);

/* Writes a file where layout_check_file allows one, and the folders that lead to it. Only what the
 * layout holds is writable in a sandbox. */
gboolean rootfs_write(Rootfs *rootfs, const char *path, GBytes *content, int mode, GError **error);

/* Makes a symbolic link at `path`, likewise. */
gboolean rootfs_link(Rootfs *rootfs, const char *path, const char *destination, GError **error);

/* Makes the empty folder or file that a mount at `path` will cover. No link may lead there. */
gboolean rootfs_make_mount_point(const Rootfs *rootfs, const char *path, gboolean is_folder,
                                 GError **error);

/* Whether anything has that name; a dangling link counts. */
gboolean rootfs_exists(const Rootfs *rootfs, const char *path);

/* NULL if there is no regular file of at most ROOTFS_MAX_READ_BYTES. */
GBytes *rootfs_read(const Rootfs *rootfs, const char *path);

/* Makes an open file the property of the user that sandboxes run as. Sets errno on failure. */
gboolean rootfs_give(int fd);
