/* Replaces credentials with one fixed placeholder (docs/traces.md lists what counts as one).
 *
 * A redactor remembers the credentials that it has met, and replaces them wherever they turn up
 * later. To normalise a live request as the trace's were, keep one redactor for the run and give it
 * each request's headers and path, then its body. Redacting twice changes nothing more. */
#pragma once

#include "base/json.h"
#include "trace/format.h"

typedef struct Redactor Redactor;

Redactor *redactor_new(void);
/* One with no rules, which finds only `key`: whole, in part, escaped or in base64. A key of under 8
 * characters is taken for a dummy, and is not looked for. */
Redactor *redactor_new_for_key(const char *key);
void redactor_free(Redactor *redactor);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Redactor, redactor_free)

/* Any text: a path with its query, a config file. NULL if it holds no credential. */
char *redactor_text(Redactor *redactor, const char *text);

/* Only remembers its credentials, which takes less time. */
void redactor_learn_text(Redactor *redactor, const char *text);

/* How many it remembers. */
guint redactor_count_known(const Redactor *redactor);

/* A request or response body, which may be NULL. JSON stays JSON, and a credential that a stream
 * spreads over several deltas is found. Never returns NULL. */
GBytes *redactor_body(Redactor *redactor, GBytes *body);

/* Where the credentials of one body are. */
typedef struct BodyScan BodyScan;
void body_scan_free(BodyScan *scan);

/* The same for a body that repeats much of an earlier one, whose scan is `earlier` or else NULL.
 * `copies` is as from delta_find for the two. It searches only around what is new, and the rest
 * only for credentials that it has met since. `*scan` is for the next body. Gives `body` itself if
 * that holds no credential. */
GBytes *redactor_next_body(Redactor *redactor, GBytes *body, const BodyScan *earlier,
                           const GArray *copies, BodyScan **scan);

/* An event's fields, in place; returns whether anything changed. An object whose key ends in
 * "headers" holds HTTP headers. */
gboolean redactor_json(Redactor *redactor, cJSON *fields);

/* Remembers the header's value if it is a credential, and returns whether it is. */
gboolean redactor_learn_header(Redactor *redactor, const char *name, const char *value);
