/* A file of a target's: policy, or something that policy needs, such as a hook's script. */
#pragma once

#include "base/arena.h"
#include "trace/event_start.h"

typedef struct {
    char *path; /* as seen in the sandbox */
    GBytes *content;
    gboolean executable;
    /* These three may be NULL, and belong to the file. */
    char *origin;       /* what to call it, if the user's own copy lies elsewhere */
    char *not_in_force; /* why the harness said that it does not apply it */
    char *source;       /* the file on this machine that it is a copy of, or is written in */
    /* If it is written in a target file: where it starts there, and whether its lines are that
     * file's. */
    guint source_line;
    gboolean source_has_lines;
    /* If it is the rules that the user's file computes, written out: for each of its lines, the
     * user's line that made it. Of guint, and borrowed. */
    const GArray *computed_at;
} PolicyFile;

/* A policy file as a `start` event lists it: its text is left out if it is too long, or is not
 * UTF-8. It borrows `scope`, which may be NULL, and belongs to `arena`. */
EventFile *policy_file_describe(const char *path, const char *scope, GBytes *content, Arena *arena);

/* A copy with `text`, which it takes, and without what the harness said of the original. It belongs
 * to `arena`. */
PolicyFile *policy_file_with_text(const PolicyFile *file, char *text, Arena *arena);

/* The one at `path` among `files`, which are of PolicyFile, or NULL. */
const PolicyFile *policy_file_find(const GPtrArray *files, const char *path);
