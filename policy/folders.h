/* Where the harness works, and the paths and globs that profiles write from there: `~/` starts at
 * the home, `/` at the root, and anything else at the workspace. */
#pragma once

#include <glib.h>

typedef struct {
    const char *root; /* the host folder that is / to the harness; links cannot lead out of it */
    const char *home; /* as the harness sees it */
    const char *workspace;
    const char *unwatched; /* a file whose changes are our own, or NULL */
} Folders;

/* The part of `path` below `folder`, or NULL if it is not below it. Borrowed from `path`. */
const char *folders_below(const char *folder, const char *path);

/* `path` as a profile would write it. One that is not absolute stays as it is. */
char *folders_shorten(const Folders *folders, const char *path);

/* The reverse, for a path or glob from a profile. */
char *folders_expand(const Folders *folders, const char *written);

/* The way from `folder` to `path`, which are both absolute: "a/b", "../c" or ".". */
char *folders_relative(const char *folder, const char *path);

/* `folder` and its parents up to `top`, or else up to the root; the nearest first. */
GStrv folders_upward(const char *folder, const char *top);

/* In a glob, `*` and `?` stay within one name, and `**` stands for any number of names. */
gboolean folders_match(const Folders *folders, const char *glob, const char *path);
/* Whether anything inside `folder` could match. */
gboolean folders_lead_to(const Folders *folders, const char *glob, const char *folder);
