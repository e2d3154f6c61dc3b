/* Takes the real key out of one reply of a live upstream, before the sandbox sees it. Nothing else
 * is changed, and a stream is passed on as it comes. */
#pragma once

#include "net/http.h"

typedef struct KeyFilter KeyFilter;

/* `key` is borrowed, and may be NULL. */
KeyFilter *key_filter_new(const char *key);
void key_filter_free(KeyFilter *filter);

/* The headers to pass on. The body that goes with them has no coding and no known length. */
GPtrArray *key_filter_head(KeyFilter *filter, const GPtrArray *headers);
/* What can be passed on once `data` has come; perhaps nothing yet. Fails if too much must be held.
 */
GBytes *key_filter_feed(KeyFilter *filter, const char *data, size_t len, GError **error);
/* The rest of the body. Fails if it cannot be decoded, and so cannot be checked. */
GBytes *key_filter_finish(KeyFilter *filter, GError **error);

/* A copy of a message without the key. */
char *key_filter_text(KeyFilter *filter, const char *text);
