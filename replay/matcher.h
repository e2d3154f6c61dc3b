/* Finds the recorded reply to a live request (docs/replay.md has the rules). */
#pragma once

#include "replay/difference.h"

/* The pseudo-methods of a message on a WebSocket, and of the upgrade before it. */
#define MATCHER_MESSAGE "MESSAGE"
#define MATCHER_UPGRADE "UPGRADE"

typedef struct Matcher Matcher;

typedef struct {
    const char *method;
    const char *target;
    const cJSON *headers; /* with lower-case keys */
    GBytes *body;         /* decoded */
} LiveRequest;

typedef struct {
    const RecordedExchange *exchange; /* NULL if none fits */
    gboolean repeated;                /* it was served before */
    /* Borrowed until the next match; NULL if it asks for no model turn, or cannot be read. */
    const WireRequest *request;
    RequestKey key;
    /* For the caller to free. If no exchange fits, it is the difference from the nearest one. If
     * one fits, it is NULL, except for the first request whose system prompt differs. */
    Difference *difference;
} Match;

/* Reads every recorded request. `recording` is borrowed. `loose` is as for request_tree_new. */
Matcher *matcher_new(const Recording *recording, gboolean loose, GError **error);
void matcher_free(Matcher *matcher);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Matcher, matcher_free)

/* Marks the exchange that it returns as used. */
Match matcher_match(Matcher *matcher, const LiveRequest *live);
/* Lets later requests continue a turn that the caller made up in answer to `match`. */
void matcher_note_reply(Matcher *matcher, const Match *match, const WireTurn *turn);

/* Of `const RecordedExchange *`: the replies that nothing has asked for, upgrades and warm-ups
 * apart. */
GPtrArray *matcher_unused(const Matcher *matcher);
