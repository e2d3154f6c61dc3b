/* The model APIs in one vocabulary: a request is a conversation, and a reply is a turn.
 * Every struct owns its members. Text that was absent is NULL; lists are never NULL. */
#pragma once

#include "base/json.h"

typedef enum {
    WIRE_API_NONE,
    WIRE_API_MESSAGES,  /* Anthropic, also on Bedrock, Vertex AI and Foundry */
    WIRE_API_RESPONSES, /* OpenAI */
    WIRE_API_CHAT,      /* OpenAI Chat Completions */
    WIRE_API_GEMINI,
    WIRE_API_INTERACTIONS, /* Gemini's other API */
} WireApi;

/* "messages", "responses", "chat", "gemini" or "interactions"; NULL for WIRE_API_NONE. */
const char *wire_api_name(WireApi api);
/* The API that a request for a model turn at this path and query speaks. */
WireApi wire_api_for_target(const char *target);
/* The API of a request that fetches or cancels a turn which the provider keeps, or WIRE_API_NONE.
 * It then sets `id` to the turn's, for the caller to free. */
WireApi wire_api_for_stored_turn(const char *method, const char *target, char **id);
/* The API of a request to compact a conversation, which costs tokens; or WIRE_API_NONE. */
WireApi wire_api_for_compaction(const char *target);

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
    char *group; /* the Responses API's `namespace`, or the MCP server that the provider calls */
    char *arguments;   /* JSON text, which may be malformed, or a free-form tool's input */
    gboolean freeform; /* a `custom` tool */
    gboolean builtin;  /* one of the API's own tools that the client runs, such as `tool_search` */
    gboolean by_provider;    /* the provider runs it, and not the client */
    gboolean needs_approval; /* it does so only with the client's approval */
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
    /* If known, this is the client's answer about a call that needs approval, and not what the tool
     * gave. `text` is then "approved" or "rejected", and any reason after ": ". */
    Maybe approved;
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
    gboolean background;   /* the turn goes on without the client, which fetches it later */
    char *previous_id;     /* the earlier turn that it continues, when history is not resent */
    char *system;          /* the system prompt outside `messages` */
    GPtrArray *tools;      /* of WireTool, wherever in the body they were offered */
    GPtrArray *messages;   /* of WireMessage */
    GPtrArray *unknown; /* as in a WireTurn; it may lack what only the `repeated` messages hold */
    guint repeated;     /* from a WireReader: this many, at least, are as in the request before */
} WireRequest;

/* A count is negative where the provider gave none. */
typedef struct {
    gint64 input;       /* `cached` and `cache_write` included */
    gint64 output;      /* `reasoning` included */
    gint64 cached;      /* read from the cache */
    gint64 cache_write; /* written to it */
    gint64 reasoning;
    gint64 cache_write_1h; /* the part of `cache_write` that is kept for an hour */
} WireUsage;

#define WIRE_NO_USAGE ((WireUsage){-1, -1, -1, -1, -1, -1})

typedef struct {
    char *id;
    char *model;
    char *text;
    char *reasoning;
    GPtrArray *calls;            /* of WireCall: those that the client must run */
    GPtrArray *provider_calls;   /* of WireCall: those that the provider runs */
    GPtrArray *provider_results; /* of WireResult: of those calls, or of an earlier turn's */
    char *stop_reason;           /* in the provider's own word */
    WireUsage usage;             /* all that the turn cost */
    /* The same without the provider's work on the side, such as compaction. A client measures its
     * conversation by these. A reply is written from `usage` alone. */
    WireUsage main_usage;
    gboolean complete;   /* the terminal event was seen */
    gboolean background; /* the reply says that the turn runs, or ran, without the client */
    gint64 took_s;       /* by the provider's clock; negative if it does not say */
    char *error;         /* the provider's error message */
    GPtrArray *unknown;  /* of char *: each kind of item or event that is new to us: `item "foo"` */
} WireTurn;

WireCall *wire_call_new(const char *id, const char *name, const char *arguments);
void wire_call_free(WireCall *call);
/* `text` is taken. It and `call_id` may be NULL. */
WireResult *wire_result_new(const char *call_id, char *text, Maybe error);
void wire_result_free(WireResult *result);
WireMessage *wire_message_new(WireRole role);
WireRequest *wire_request_new(WireApi api);
WireTurn *wire_turn_new(void);
void wire_turn_free(WireTurn *turn);
void wire_request_free(WireRequest *request);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WireCall, wire_call_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WireResult, wire_result_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WireTurn, wire_turn_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WireRequest, wire_request_free)

/* A reply as a provider would send it. */
typedef struct {
    const char *content_type; /* static */
    GPtrArray *pieces;        /* of GBytes: the events of a stream, or one whole body */
} WireReply;

/* Whether a WebSocket message from the provider is the last of its turn. */
gboolean wire_event_ends_turn(GBytes *message);
