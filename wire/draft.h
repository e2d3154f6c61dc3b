/* A turn while its events are being read. Every text argument may be NULL. Private to wire/. */
#pragma once

#include "wire/turn.h"

typedef struct {
    WireCall *call;
    GString *arguments;  /* the deltas so far; if there are any, they replace the call's own */
    cJSON *partial_args; /* the same for Vertex AI's pieces; owned, and NULL if there are none */
    gboolean finished;
    gboolean outlives_cut; /* it counts even if neither it nor its turn is finished */
} DraftCall;

/* What an item that is being streamed adds to. */
typedef enum {
    DRAFT_TEXT,
    DRAFT_REASONING,
} DraftText;

typedef struct {
    /* A dialect sets its `main_usage`, and of `usage` only what differs from that. */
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

/* Starts a call, to which later deltas at `index` belong. `call` is taken. One that the provider
 * runs gets an id now if it has none. */
DraftCall *draft_add_call(Draft *draft, gint64 index, WireCall *call);
/* The same, for a whole call that the provider runs. `id` may be NULL. */
DraftCall *draft_add_provider_call(Draft *draft, gint64 index, const char *id, const char *name,
                                   const cJSON *arguments);
DraftCall *draft_call_at(const Draft *draft, gint64 index);
DraftCall *draft_call_named(const Draft *draft, const char *id);
/* What a tool that the provider ran gave. If the call is in this turn, that makes it the
 * provider's. `result` is taken, and replaces an earlier one of that call. */
void draft_add_result(Draft *draft, WireResult *result);

/* Notes that an item came in deltas, so that it is not counted again when it comes whole. */
void draft_mark(Draft *draft, DraftText kind, gint64 index);
/* Whether the item was marked. It no longer is. */
gboolean draft_take_mark(Draft *draft, DraftText kind, gint64 index);
void draft_clear_marks(Draft *draft);
