/* Finds the recorded reply to a live request (docs/agent-tests.md has the rules). */
#pragma once

#include "replay/difference.h"
#include "replay/exchange_kind.h"

/* The pseudo-methods of a message on a WebSocket, and of the upgrade before it. */
#define MATCHER_MESSAGE "MESSAGE"
#define MATCHER_UPGRADE "UPGRADE"

typedef struct Matcher Matcher;

typedef struct {
    const RecordedExchange *exchange; /* NULL if none fits */
    gboolean repeated;                /* it was served before */
    gboolean contradicts;             /* none fits, and one that is unused stands in its place */
    ExchangeKind kind;
    const PurposeRule *side; /* if no exchange fits, what shows it to be a side call; or NULL */
    /* Borrowed until the next match; NULL if it asks for no model turn, or cannot be read. */
    const WireRequest *request;
    RequestKey key;
    /* Freed by match_clear. If no exchange fits, it is the difference from the nearest one. If
     * one fits, it is NULL, except for the first request whose system prompt differs. */
    Difference *difference;
} Match;

void match_clear(Match *match);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Match, match_clear)

/* Reads what is new in each recorded request. `recording` is borrowed. */
Matcher *matcher_new(const Recording *recording, const MatchRules *rules, GError **error);
void matcher_free(Matcher *matcher);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Matcher, matcher_free)

/* Marks the exchange that it returns as used. */
Match matcher_match(Matcher *matcher, const LiveRequest *live);
/* Lets later requests continue a turn that the caller made up in answer to `match`. */
void matcher_note_reply(Matcher *matcher, const Match *match, const WireTurn *turn);

typedef struct {
    const RecordedExchange *exchange;
    ExchangeKind kind;
    gboolean side;                /* it is to a harness's side call */
    const ConversationNode *node; /* that its request leads to */
} UnusedReply;

/* Of UnusedReply: those that nothing has asked for, but for upgrades, warm-ups and what the client
 * gave up. */
GPtrArray *matcher_unused(const Matcher *matcher);
