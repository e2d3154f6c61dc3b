/* Regular expressions that are known to compile, such as those of a profile. Safe to call from any
 * thread. */
#pragma once

#include <glib.h>

/* Whether `text` holds a match of the pattern. NULL never does. */
gboolean pattern_match(const char *pattern, const char *text);
/* What the pattern's first group matches in `text`, or NULL. */
char *pattern_capture(const char *pattern, const char *text);
