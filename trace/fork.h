/* A fork and its parent. */
#pragma once

#include <glib.h>

/* The SHA-256 of a trace's file, by which a fork knows its parent. NULL if it cannot be read. */
char *fork_hash_trace(const char *path);
/* Whether the file has this hash, which may be NULL. */
gboolean fork_is_parent(const char *path, const char *parent_sha256);

/* The parent of a finished fork: where it was, or else beside the fork under its name. NULL for any
 * other file, and then `gone` is set to the parent's path if there was one. */
char *fork_find_parent(const char *path, char **gone);

/* The set of the ids of the calls that `parent` made up to this exchange. */
GHashTable *fork_shared_calls(const char *parent, gint64 exchange);

/* The first reply of each that the other does not share; NULL where there is none, or it has no
 * text. The caller frees both. */
typedef struct {
    char *parent;
    char *fork;
} ForkReplies;

ForkReplies fork_find_replies(const char *parent, const char *fork, gint64 exchange);
