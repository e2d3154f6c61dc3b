/* Works out the key of each recorded request, at the cost of what it adds to an earlier one. The
 * key is the one that request_tree_follow gives for the whole request. */
#pragma once

#include "replay/request_tree.h"

typedef struct RecordedKeys RecordedKeys;

typedef struct {
    GBytes *body;               /* the caller's to free; it may lack the earlier messages */
    const WireRequest *request; /* of `body`, until the next call; NULL if it asks for no turn */
    RequestKey key;             /* if there is a request */
} KeyedRequest;

/* Both are borrowed. */
RecordedKeys *recorded_keys_new(const Recording *recording, RequestTree *tree);
void recorded_keys_free(RecordedKeys *keys);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RecordedKeys, recorded_keys_free)

/* For the exchanges in order. Fails if the request cannot be rebuilt. */
gboolean recorded_keys_read(RecordedKeys *keys, const RecordedExchange *exchange,
                            KeyedRequest *read, GError **error);
