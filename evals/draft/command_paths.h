/* The paths that a shell command plainly acts on, from its text alone. This is no shell: it knows a
 * few file commands, and says nothing of what it cannot read. */
#pragma once

#include <glib.h>

typedef enum {
    PATH_USE_ENTER,       /* cd: later relative paths start here */
    PATH_USE_READ,        /* prints the file */
    PATH_USE_CREATE,      /* writes a file */
    PATH_USE_CREATE_TREE, /* makes a folder */
    PATH_USE_DELETE,      /* removes a file */
    PATH_USE_DELETE_TREE, /* removes a folder and what it holds */
} PathUseKind;

typedef struct {
    PathUseKind kind;
    char *path;   /* without quotes; "~" stands for $HOME too; it may hold a glob */
    size_t start; /* where the word is in the command */
    size_t len;
    /* It does not depend on a command that is not known here, which may fail in a sandbox. */
    gboolean certain;
} PathUse;

/* An array of PathUse, in the order of the text. */
GPtrArray *command_paths_find(const char *command);
