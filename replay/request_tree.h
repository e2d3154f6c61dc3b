/* Conversations as paths in one tree. A request is reduced to a list of items, with what varies
 * masked; two requests are at the same point of the same conversation if and only if they lead to
 * the same node. Equal texts here are equal pointers. */
#pragma once

#include "replay/folder_move.h"
#include "replay/recording.h"

typedef enum {
    ITEM_USER,
    ITEM_ASSISTANT,
    ITEM_CALL,
    ITEM_RESULT,
    ITEM_SYSTEM, /* a system message in the middle of a conversation */
    ITEM_ROUTE,  /* these two make up a request that asks for no model turn */
    ITEM_BODY,
} ItemKind;

typedef struct {
    ItemKind kind;
    const char *id;   /* of the call; all three are "" where they do not apply */
    const char *name; /* of its tool */
    const char *text;
} ConversationItem;

typedef struct ConversationNode ConversationNode;
struct ConversationNode {
    const ConversationNode *parent; /* NULL at the root, which has no item */
    ConversationItem item;
    guint depth;
};

/* Where a request leads, and what it has around its conversation. */
typedef struct {
    const ConversationNode *node;
    WireApi api;
    const char *model;
    const char *form;        /* of the reply that it wants */
    const char *tools;       /* their names, in order */
    const char *system;      /* the prompt, with any system messages that open the conversation */
    const char *attachments; /* as attachments_add gives them; NULL if it asks for no turn */
    /* These are NULL unless the rules are strict. */
    const char *masked_system; /* and this one until request_tree_complete */
    const char *schemas;       /* these two are as in request_details.h */
    const char *settings;
} RequestKey;

/* How closely a request has to follow the trace. */
typedef struct {
    gboolean loose;         /* what tools returned does not count */
    gboolean strict;        /* the system prompt, the tools' schemas and the settings do */
    const FolderMove *move; /* borrowed; may be NULL */
} MatchRules;

typedef struct RequestTree RequestTree;

/* `recording` is only read here. */
RequestTree *request_tree_new(const Recording *recording, const MatchRules *rules);
void request_tree_free(RequestTree *tree);

/* `positions`, unless NULL, gets for each item of this request the position of its message. Give it
 * every request that one WireReader parses, in turn. */
RequestKey request_tree_follow(RequestTree *tree, const WireRequest *request,
                               GArray *positions /* of guint */);

/* What the messages amount to that have been taken out of a request. */
typedef struct {
    const ConversationNode *node;
    const char *attachments; /* as from request_tree_add_attachments */
    guint message;           /* the position of the first that goes on from `node` */
} RequestStart;

/* FALSE if the request has a call whose id was made from its place, and such an id may count. */
gboolean request_tree_can_resume(const RequestTree *tree, const WireRequest *request);
/* request_tree_follow for such a request. */
RequestKey request_tree_resume(RequestTree *tree, const WireRequest *request, RequestStart start,
                               GArray *positions);
/* `attachments`, which may be NULL, with those of one more message. */
const char *request_tree_add_attachments(RequestTree *tree, const char *attachments,
                                         const cJSON *message);

/* With `exact`, dates, times and ids in the body count. */
RequestKey request_tree_follow_other(RequestTree *tree, const char *method, const char *target,
                                     GBytes *body, gboolean exact);

/* A key's system prompt is long and may be new in each request, so it is masked only when it is
 * needed. Call this before the key is compared. */
void request_tree_complete(RequestTree *tree, RequestKey *key);
/* The key with `system` itself masked, whether or not the rules are strict. */
RequestKey request_tree_mask_system(RequestTree *tree, RequestKey key);

/* Notes that `turn` answered at `key`, for a request that names it in place of its history. */
void request_tree_note_reply(RequestTree *tree, const RequestKey *key, const WireTurn *turn);

/* The node on the way to `node` that has this depth, or NULL if the way is shorter. */
const ConversationNode *request_tree_ancestor(const ConversationNode *node, guint depth);
