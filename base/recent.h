/* The latest request of each recent conversation, so that the next one costs only what it adds. A
 * conversation is known by its bytes alone. Each request has a state, which is the caller's. */
#pragma once

#include "base/delta.h"

typedef struct Recent Recent;

typedef struct {
    void *state;        /* of the earlier request that is most like it; NULL if there is none */
    GArray *copies;     /* from that one, as delta_find gives them */
    gboolean continues; /* it is the next request of that one's conversation */
} RecentMatch;

Recent *recent_new(GDestroyNotify free_state);
void recent_free(Recent *recent);

RecentMatch recent_find(const Recent *recent, GBytes *request);

/* Remembers the request, in place of the one that it continues. `state` is taken, and may be that
 * one's. It lasts at least until the next call. The match is used up. */
void recent_add(Recent *recent, RecentMatch *match, GBytes *request, void *state);
