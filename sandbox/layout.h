/* Where the folders of one run lie, as seen inside its sandbox. */
#pragma once

#include <glib.h>

#define LAYOUT_OUTSIDE "/sandbox/outside"
#define LAYOUT_TEMPORARY "/tmp"
#define LAYOUT_HARNESS "/opt/harness"
#define LAYOUT_RUNTIME "/opt/runtime"

/* Canonical absolute paths that pass layout_check_place, borrowed. */
typedef struct {
    const char *home;
    const char *workspace;
    /* The top of the git checkout that holds the workspace. NULL if none is to be made. */
    const char *repository;
    /* Where `repository` is a linked worktree, the checkout that it is linked to; else NULL. */
    const char *main_checkout;
} Layout;

extern const Layout layout_default;

/* Whether a folder of a layout may lie at `path`, which is canonical. If not, the ERROR_INPUT says
 * what is in the way. */
gboolean layout_check_place(const char *path, GError **error);

/* The same for a file, which may also lie in /etc and in LAYOUT_OUTSIDE. */
gboolean layout_check_file(const char *path, GError **error);

/* The first folder on the way to `path`, or the second if the first is /tmp. */
char *layout_first_folder(const char *path);

/* What a run may write to besides /tmp: the first folders of the layout's and of LAYOUT_OUTSIDE. */
GStrv layout_writable_folders(const Layout *layout);

/* Whether the canonical `path` is below one of those. */
gboolean layout_holds(const Layout *layout, const char *path);

/* The one of the layout's folders, or LAYOUT_OUTSIDE, that a mount at `path` would hide; or NULL.
 */
const char *layout_find_hidden(const Layout *layout, const char *path);
