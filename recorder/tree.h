/* A picture of some folders that tells what has changed since it was last looked at. The files may
 * be hostile: links resolve inside the root, only regular files are read, and size is bounded. */
#pragma once

#include <glib.h>
#include <sys/types.h>

#define TREE_MAX_ENTRIES 200000
#define TREE_MAX_FOLDERS 16384
#define TREE_MAX_FILE_BYTES (256 << 10)
#define TREE_MAX_KEPT_BYTES (16 << 20)

typedef enum {
    TREE_SKIP,
    TREE_NAME,  /* note that it comes and goes; of a folder, nothing inside */
    TREE_ENTER, /* for folders: all that is inside too, up to the limits */
    TREE_KEEP,  /* a file's content too; a folder, even past the limits or through a link */
} TreeInterest;

/* Paths are absolute, from the root. */
typedef TreeInterest (*TreeFilter)(void *context, const char *path, gboolean is_folder);

typedef enum {
    TREE_CREATED,
    TREE_MODIFIED,
    TREE_DELETED,
} TreeChangeKind;

/* A folder is listed only if nothing inside it is. Its path ends in a slash. */
typedef struct {
    char *path;
    TreeChangeKind kind;
    gboolean kept;  /* it is a file of TREE_KEEP */
    GBytes *before; /* each is NULL where there was no file, or its content was not kept */
    GBytes *after;
} TreeChange;

typedef struct Tree Tree;

/* Takes the first picture of `tops`, the paths of some folders. */
Tree *tree_new(const char *root, const GPtrArray *tops, TreeFilter filter, void *context);
void tree_free(Tree *tree);

/* The TreeChanges, by path. What changed after `until_us` (real time) is left for the next look. */
GPtrArray *tree_look(Tree *tree, gint64 until_us);

/* What a file holds now, or where a link leads. NULL for anything else, and past `max_bytes`. */
GBytes *tree_read(const Tree *tree, const char *path, size_t max_bytes, mode_t *mode);

/* Why the last look missed some changes, or NULL if it could read all that it tried. Borrowed. */
const char *tree_failure(const Tree *tree);
/* Whether a limit has kept anything out of the picture. */
gboolean tree_is_partial(const Tree *tree);
