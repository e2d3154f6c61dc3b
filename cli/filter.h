/* The options that `ls` and `search` share. */
#pragma once

#include "trace/index.h"

extern const GOptionEntry filter_options[];

/* What the options said. */
gboolean filter_read(IndexFilter *filter, GError **error);
/* Whether it leaves anything out, the folder and the limit aside. */
gboolean filter_narrows(const IndexFilter *filter);
gboolean filter_wants_json(void);
/* Warns of the first few of an IndexFilter's `skipped`. */
void filter_tell_skipped(const GPtrArray *skipped);
/* All of them, as a JSON list. */
cJSON *filter_list_skipped(const GPtrArray *skipped);
/* What to tell a user who has no traces, but has transcripts to import; or NULL. */
const char *filter_find_import_hint(const char *folder);
/* Prints {"format":1,KEY:list,"skipped":skipped}. */
void filter_print_json(const char *key, cJSON *list /* taken */, const GPtrArray *skipped);

/* Reads a date, a time or an age such as 30d, as seconds since 1970. With `end`, a date stands for
 * the end of that day. `option` is for the message. */
gboolean filter_read_time(const char *option, const char *text, gboolean end, gint64 *seconds,
                          GError **error);
