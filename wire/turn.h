/* The four model APIs in one vocabulary: a request is a conversation, and a reply is a turn.
 * Every struct owns its members. Text that was absent is NULL; lists are never NULL. */
#pragma once

#include "base/json.h"

typedef enum {
    WIRE_API_NONE,
    WIRE_API_MESSAGES,  /* Anthropic, also on Bedrock, Vertex AI and Foundry */
    WIRE_API_RESPONSES, /* OpenAI */
    WIRE_API_CHAT,      /* OpenAI Chat Completions */
    WIRE_API_GEMINI,
} WireApi;

/* "messages", "responses", "chat" or "gemini"; NULL for WIRE_API_NONE. */
const char *wire_api_name(WireApi api);
/* The API that a request for a model turn at this path and query speaks. */
WireApi wire_api_for_target(const char *target);

/* What a provider's own check, riding in the turn, says of a call (Anthropic's `safeguards`). */
typedef enum {
    WIRE_REVIEW_NONE,
    WIRE_REVIEW_ALLOW,
    WIRE_REVIEW_DENY,
} WireReview;

typedef struct {
    char *id;         /* never NULL in what was parsed */
    gboolean id_made; /* the provider gave none: this one comes from its place and content */
    char *name;
    char *group;       /* the Responses API's `namespace` */
    char *arguments;   /* JSON text, which may be malformed, or a free-form tool's input */
    gboolean freeform; /* a `custom` tool */
    gboolean builtin;  /* one of the API's own tools that the client runs, such as `tool_search` */
    WireReview review;
    char *review_reason;
} WireCall;

typedef struct {
    char *call_id; /* never NULL in what was parsed */
    /* Clients make up ids for calls that came with none. If `call_id` is of no call that a reply
     * held, this is the id that wire_turn_follow gave the call. May be NULL. */
    char *made_id;
    char *text;  /* never NULL */
    Maybe error; /* unknown where the API has no such flag */
} WireResult;

typedef enum {
    WIRE_ROLE_SYSTEM, /* "developer" too */
    WIRE_ROLE_USER,   /* tool results too */
    WIRE_ROLE_ASSISTANT,
} WireRole;

/* One of the API's messages or input items. */
typedef struct {
    WireRole role;
    GPtrArray *texts;   /* of char *: its text blocks, tool results apart */
    GPtrArray *calls;   /* of WireCall */
    GPtrArray *results; /* of WireResult */
} WireMessage;

typedef struct {
    char *name;
    char *group;
    gboolean freeform;
    const cJSON *definition; /* borrowed from the request's `json` */
    char *sha256;            /* what tool_hash gives, if a WireReader has worked it out */
} WireTool;

typedef struct {
    WireApi api;
    cJSON *json; /* the whole body */
    size_t body_len;
    char *model;
    gboolean stream;
    gboolean as_array;     /* it wants the stream as one JSON array, not as SSE */
    gboolean as_chunks;    /* it wants the stream as Bedrock's binary messages, not as SSE */
    gboolean warm_up;      /* it opens a WebSocket conversation and wants an empty turn */
    gboolean wants_review; /* it asks for a WireReview of each call */
    char *previous_id;     /* the earlier turn that it continues, when history is not resent */
    char *system;          /* the system prompt outside `messages` */
    GPtrArray *tools;      /* of WireTool, wherever in the body they were offered */
    GPtrArray *messages;   /* of WireMessage */
    guint repeated; /* from a WireReader: this many, at least, are as in the request before */
} WireRequest;

/* A count is negative where the provider gave none. */
typedef struct {
    gint64 input; /* cached tokens included */
    gint64 output;
    gint64 cached;      /* read from the cache */
    gint64 cache_write; /* written to it */
    gint64 reasoning;
} WireUsage;

typedef struct {
    char *id;
    char *model;
    char *text;
    char *reasoning;
    GPtrArray *calls;  /* of WireCall: those that the client must run */
    char *stop_reason; /* in the provider's own word */
    WireUsage usage;
    gboolean complete; /* the terminal event was seen */
    char *error;       /* the provider's error message */
} WireTurn;

WireCall *wire_call_new(const char *id, const char *name, const char *arguments);
void wire_call_free(WireCall *call);
WireMessage *wire_message_new(WireRole role);
WireRequest *wire_request_new(WireApi api);
WireTurn *wire_turn_new(void);
void wire_turn_free(WireTurn *turn);
void wire_request_free(WireRequest *request);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WireCall, wire_call_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WireTurn, wire_turn_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WireRequest, wire_request_free)

/* A reply as a provider would send it. */
typedef struct {
    const char *content_type; /* static */
    GPtrArray *pieces;        /* of GBytes: the events of a stream, or one whole body */
} WireReply;

/* Whether a WebSocket message from the provider is the last of its turn. */
gboolean wire_event_ends_turn(GBytes *message);
