/* Carries paths from where a trace was recorded to the three folders of a run. Every returned
 * string is the caller's. */
#pragma once

#include "base/json.h"

/* Absolute paths, borrowed. */
typedef struct {
    const char *workspace;
    const char *home;
} Site;

/* From a trace's `start` event, which must outlive it. */
Site site_of(const cJSON *start);

/* The absolute path that `path` meant in the folder `directory`. */
char *site_resolve(const Site *site, const char *directory, const char *path);

/* An absolute path as a scenario names a file: "a/b", "~/a" or "{{outside}}/etc/a". */
char *site_file(const Site *site, const char *path);

/* The same as a word for a shell, which always starts with a placeholder. Globs stay globs. */
char *site_word(const Site *site, const char *path);

/* `text` with placeholders for the workspace and the home. */
char *site_text(const Site *site, const char *text);

/* Whether a command's word `path`, in `directory`, still means the same file after site_text. */
gboolean site_carries(const Site *site, const char *directory, const char *path);
