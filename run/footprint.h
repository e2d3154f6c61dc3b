/* What happened to a run's files and at its fake servers during one step. */
#pragma once

#include "run/run.h"

typedef enum {
    MARK_CREATED,
    MARK_MODIFIED,
    MARK_DELETED,
    MARK_REQUEST,
    MARK_TOLD,
} MarkKind;

/* One thing that happened. */
typedef struct {
    MarkKind kind;
    /* A path, which for an empty folder ends in a slash; a request as fake_web_requests has it; or
     * a line of text that the step puts out. */
    char *subject;
    char *sha256; /* of what a file then held, where that was noted */
} Mark;

typedef struct {
    GPtrArray *marks;    /* of Mark, one for each subject */
    GHashTable *by_text; /* the same, by subject */
    gboolean is_partial; /* some folders were too many to watch, or could not be read */
} Footprint;

Footprint *footprint_new(void);
void footprint_free(Footprint *footprint);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Footprint, footprint_free)

/* Returns the mark of that subject, which keeps the kind that it was first given. */
Mark *footprint_add(Footprint *footprint, MarkKind kind, const char *subject);
void footprint_merge(Footprint *footprint, const Footprint *more);
gboolean mark_is_file(const Mark *mark);
/* The SHA-256 of what the mark's file holds now, or NULL if it is no regular file. */
char *mark_hash_file(const Mark *mark, const Rootfs *rootfs);

/* Whether it lies in /tmp, and in none of the layout's folders. */
gboolean mark_is_temporary(const Mark *mark, const Layout *layout);

/* Whether programs leave such a mark by the way, as in a cache, in /tmp or among git's own files,
 * and `command` does not name it. */
gboolean mark_is_incidental(const Mark *mark, const Layout *layout, const char *command);

/* Whether it lies where a harness keeps its own files: in a hidden entry of the home. */
gboolean mark_may_be_harness(const Mark *mark, const Layout *layout);

/* Whether two subjects differ only in their numbers, as names with a process id or a time do. */
gboolean mark_differs_in_numbers(const Mark *mark, const Mark *other);
/* Whether two subjects differ only in one part between slashes, as random names do. */
gboolean mark_differs_in_one_name(const Mark *mark, const Mark *other);

/* Follows no link, and is bounded as a Tree is. */
typedef struct FootprintWatch FootprintWatch;

/* The run is borrowed. */
FootprintWatch *footprint_watch_new(const Run *run);
void footprint_watch_free(FootprintWatch *watch);

/* What has happened since the last look, or since the watch was made. */
Footprint *footprint_watch_look(FootprintWatch *watch);
