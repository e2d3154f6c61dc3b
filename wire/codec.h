/* Between the bytes of a model API and the types of turn.h. Bodies are already decompressed. */
#pragma once

#include "wire/turn.h"

/* `target` is the path and query, where Gemini and the clouds put the model and the form of the
 * stream. `body` may also be a `response.create` WebSocket message. */
WireRequest *wire_request_parse(WireApi api, const char *target, GBytes *body, GError **error);

/* The member of a request that holds its messages. `api` is not WIRE_API_NONE. */
const char *wire_conversation_key(WireApi api);
/* That member's value, also in a request that is wrapped; NULL if there is none. */
const cJSON *wire_conversation(const WireRequest *request);

/* Parses a series of requests as wire_request_parse does, but of each only what it adds to the last
 * one of its conversation. Several conversations may take turns. */
typedef struct WireReader WireReader;
WireReader *wire_reader_new(void);
void wire_reader_free(WireReader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WireReader, wire_reader_free)
/* The request is borrowed until the next call. */
const WireRequest *wire_reader_parse(WireReader *reader, WireApi api, const char *target,
                                     GBytes *body, GError **error);

/* Reads a whole reply in any of its forms: JSON, SSE, a JSON array, Bedrock's event stream, or
 * WebSocket messages one after another. A cut or damaged reply gives what could be read, less any
 * unfinished call of the client's, with `complete` unset. Never NULL. */
WireTurn *wire_turn_parse(WireApi api, GBytes *body);
/* Renumbers the calls whose ids were made, so that they are those that later requests of the
 * conversation give them. `position` is the count of calls in the request that it answers. */
void wire_turn_follow(WireTurn *turn, guint position);
/* Accepts NULL. */
guint wire_count_calls(const WireRequest *request);
/* The position of the first message after the model's last. */
guint wire_find_tail(const WireRequest *request);

/* The JSON texts in a reply of any form, as GBytes: what a WebSocket would carry one by one. */
GPtrArray *wire_events(GBytes *body);

/* Answers `request` in its own API and form. An unset id, model, stop reason or count in `turn` is
 * filled in plausibly. Ids differ between replies. */
WireReply *wire_reply_new(const WireRequest *request, const WireTurn *turn);
/* The API's error body for an HTTP status. WIRE_API_NONE gives a generic one. */
WireReply *wire_reply_new_error(WireApi api, int status, const char *message);
/* A plausible answer to a request to count the tokens in `body`; NULL if `target` is no such route.
 */
WireReply *wire_reply_new_count(const char *target, GBytes *body);
void wire_reply_free(WireReply *reply);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WireReply, wire_reply_free)
