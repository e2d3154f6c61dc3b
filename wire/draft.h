/* A turn while its events are being read. Every text argument may be NULL. Private to wire/. */
#pragma once

#include "wire/turn.h"

typedef struct {
    WireCall *call;
    GString *arguments; /* the deltas so far; if there are any, they replace the call's own */
    gboolean finished;
} DraftCall;

typedef struct {
    WireTurn *turn;
    GString *text;
    GString *reasoning;
    GPtrArray *calls;    /* of DraftCall */
    GHashTable *streams; /* private: which call each index of the stream now stands for */
    GHashTable *marks;   /* private */
} Draft;

Draft draft_begin(void);
/* Clears the draft. */
WireTurn *draft_finish(Draft *draft);

/* Replaces a member of the turn, unless `text` is NULL or empty. */
void draft_set(char **member, const char *text);
void draft_append(GString *to, const char *text);
/* Replaces the counts that `usage` has, at the paths given in the order of WireUsage. */
void draft_count(Draft *draft, const cJSON *usage, const char *input, const char *output,
                 const char *cached, const char *reasoning);

/* Starts a call, to which later deltas at `index` belong. `call` is taken. */
DraftCall *draft_add_call(Draft *draft, gint64 index, WireCall *call);
DraftCall *draft_call_at(const Draft *draft, gint64 index);
DraftCall *draft_call_named(const Draft *draft, const char *id);

/* Notes that an item came in deltas, so that it is not counted again when it comes whole. */
void draft_mark(Draft *draft, const char *kind, gint64 index);
/* Whether the item was marked. It no longer is. */
gboolean draft_take_mark(Draft *draft, const char *kind, gint64 index);
