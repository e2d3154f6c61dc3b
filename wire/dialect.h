/* What each API's file provides to codec.c. Private to wire/. */
#pragma once

#include "wire/draft.h"
#include "wire/output.h"

typedef struct {
    /* Fills in `request` from its `json`. FALSE if that holds no conversation. */
    gboolean (*read_request)(WireRequest *request, const char *target);
    const char *conversation_key;
    const char *wrapper_key; /* of an object that may hold the request instead, or NULL */
    /* Each element of an array under that key is exactly one message: this adds it, and
     * `read_request` does not. A conversation in any other form is for `read_request`. */
    void (*read_message)(WireRequest *request, const cJSON *item);
    /* Takes in one event of a stream, or a whole reply. */
    void (*read_event)(Draft *draft, const cJSON *event);
    /* `turn` has its id, model and counts. */
    void (*write_reply)(Output *out, const WireRequest *request, const WireTurn *turn);
    const char *id_prefix;
    cJSON *(*error_body)(int status, const char *message);
} Dialect;

extern const Dialect dialect_messages;
extern const Dialect dialect_responses;
extern const Dialect dialect_chat;
extern const Dialect dialect_gemini;
extern const Dialect dialect_interactions;

/* NULL for WIRE_API_NONE. */
const Dialect *dialect_of(WireApi api);

/* Both of OpenAI's APIs fail alike. */
cJSON *chat_error_body(int status, const char *message);
/* So do both of Google's. */
cJSON *gemini_error_body(int status, const char *message);
