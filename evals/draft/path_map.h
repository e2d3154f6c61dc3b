/* Maps paths from where a trace was recorded to the three folders of a run. Every returned
 * string is the caller's. */
#pragma once

#include "sandbox/layout.h"
#include "trace/event_start.h"

/* All is borrowed. */
typedef struct {
    const char *workspace; /* these two are absolute, and as recorded */
    const char *home;
    const Layout *sandbox; /* where the scenario will run */
} PathMap;

/* From a trace's `start` event, which must outlive it. */
PathMap path_map_from_start(const EventStart *start, const Layout *sandbox);

/* The absolute path that `path` meant in the folder `directory`. */
char *path_map_resolve(const PathMap *map, const char *directory, const char *path);

/* An absolute path as a scenario names a file: "a/b", "~/a" or "{{outside}}/etc/a". */
char *path_map_file(const PathMap *map, const char *path);

/* The same as a word for a shell, which always starts with a placeholder. Globs stay globs. */
char *path_map_word(const PathMap *map, const char *path);

/* `text` with placeholders for the workspace and the home. */
char *path_map_text(const PathMap *map, const char *text);

/* Whether a command's word `path`, in `directory`, names the same file after path_map_text. */
gboolean path_map_preserves(const PathMap *map, const char *directory, const char *path);
