/* A trace as a tree of one-line nodes: what belongs to a call is under it, and so are the turns of
 * the subagent or reviewer that it set off. Only labels are kept; events are read again at need. */
#pragma once

#include "trace/reader.h"

typedef struct Node Node;

struct Node {
    Node *parent;
    Node *turn; /* of a call, the turn that held it; of a turn, its conversation's previous one */
    Node *exchange;    /* of a turn */
    const char *tag;   /* "model", "reviewer", "memory" and so on */
    const char *label; /* as recorded, not yet safe */
    TraceMark mark;
    gint64 time;
    guint seq;
    guint position;     /* in Outline.nodes, which changes as earlier nodes get children */
    guint results_seen; /* how many of Outline.answered came before it */
    guint changes;      /* grows when something is learned about it */
    EventKind kind : 8;
    Verdict verdict : 8; /* of a call or its gate */
    Purpose purpose : 4; /* of a turn; one that states none is a main one */
    guint depth : 8;
    guint has_receipt : 1; /* of a call */
    guint approved : 1;    /* a person said yes */
    guint rejected : 1;    /* a person said no */
    guint calls_only : 1;  /* a turn that only made calls */
    guint failed : 1;
    guint quiet : 1;     /* not worth a row unless asked for */
    guint shortened : 1; /* the event holds more text than the label */
    guint has_children : 1;
    guint folded : 1;
};

typedef struct {
    char *path;
    TraceReader *reader;
    GPtrArray *nodes;    /* of Node, each after its parent */
    GPtrArray *answered; /* of Node: the calls whose results have come, in that order */
    GPtrArray *writes;   /* of Node: the memory writes */
    char *harness;       /* with its version; or NULL */
    guint turns, asked, denied, rejected, contained;
    gboolean loading; /* the end of the file has not been reached yet */
    struct OutlineLinks *links;
} Outline;

Outline *outline_open(const char *path, GError **error);
Outline *outline_ref(Outline *outline);
void outline_unref(Outline *outline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Outline, outline_unref)

/* Reads on until `deadline_us` of the monotonic clock. Returns whether it found anything. */
gboolean outline_load(Outline *outline, gint64 deadline_us);
gboolean outline_is_live(const Outline *outline);

/* For the caller to free. If the file has been damaged since, it is an EVENT_UNKNOWN with every
 * member empty, so the member of the union for the node's kind can always be read. */
Event *outline_event(const Outline *outline, const Node *node);
/* By its TraceCall.name, which may be NULL. NULL unless its `tool_call` has been read. */
Node *outline_call(const Outline *outline, const char *name);
/* The next child of `parent` after `previous`, or its first for NULL. */
Node *outline_child(const Outline *outline, const Node *parent, const Node *previous);
/* The first such child, or NULL. */
Node *outline_child_of_kind(const Outline *outline, const Node *parent, EventKind kind);
/* The call that `node` is, or tells of; or NULL. */
Node *outline_call_of(const Node *node);
/* Whether the call was refused by anyone, or stopped by a sandbox. */
gboolean outline_is_denial(const Node *node);
