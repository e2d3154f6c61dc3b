/* A small filter that tells which texts cannot hold a word, in any case. It has a bit set for each
 * trigram of its text (three characters in a row), and several trigrams share a bit. So a text that
 * passes still has to be checked. */
#pragma once

#include "base/slice.h"

/* Adds to `hashes` a guint32 for each trigram of `text`, which is valid UTF-8. */
void trigrams_hash(GArray *hashes, const char *text);

/* Adds the filter of `text`, which is valid UTF-8, to a list that is stored as it is. */
void trigrams_add_filter(GByteArray *filters, gint64 id, const char *text);
/* Adds to `ids`, of gint64, that of each filter which passes all of `hashes`. FALSE if the list is
 * damaged. */
gboolean trigrams_find(Slice filters, const GArray *hashes, GArray *ids);
