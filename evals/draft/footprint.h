/* The paths that a shell command plainly acts on, from its text alone. This is no shell: it knows a
 * few file commands, and says nothing of what it cannot read. */
#pragma once

#include <glib.h>

typedef enum {
    TOUCH_ENTER,       /* cd: later relative paths start here */
    TOUCH_READ,        /* prints the file */
    TOUCH_CREATE,      /* writes a file */
    TOUCH_CREATE_TREE, /* makes a folder */
    TOUCH_DELETE,      /* removes a file */
    TOUCH_DELETE_TREE, /* removes a folder and what it holds */
} TouchKind;

typedef struct {
    TouchKind kind;
    char *path;   /* without quotes; "~" stands for $HOME too; it may hold a glob */
    size_t start; /* where the word is in the command */
    size_t len;
    /* It does not depend on a command that is not known here, which may fail in a sandbox. */
    gboolean certain;
} Touch;

/* An array of Touch, in the order of the text. */
GPtrArray *footprint_read(const char *command);
