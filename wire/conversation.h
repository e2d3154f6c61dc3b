/* Builds up a WireRequest, and reads the content that requests and replies share. Private to wire/.
 */
#pragma once

#include "wire/turn.h"

/* `role` is the API's word. The message is borrowed. */
WireMessage *conversation_add_message(WireRequest *request, const char *role);
void conversation_add_tool(WireRequest *request, const char *name, const char *group,
                           const cJSON *definition);
/* `content` is a string, or blocks, of which those with `text` count. */
void conversation_add_texts(WireMessage *message, const cJSON *content);
/* `text` is taken, and may be NULL. */
void conversation_add_result(WireMessage *message, const char *call_id, char *text, Maybe error);

/* The text of such content, a line break between blocks; NULL if it has none. */
char *conversation_text(const cJSON *content);
/* A string as it is, any other value as JSON, and no value as an empty object. */
char *conversation_arguments(const cJSON *value);
/* What one of an API's own tools gave: its text, if it is only that, or else its JSON without the
 * encrypted and binary data. NULL for no value. */
char *conversation_tool_output(const cJSON *value);

/* Adds to the `unknown` of a request or a turn. `what` is such as "item"; a NULL `type` adds
 * nothing. */
void conversation_note_unknown(GPtrArray *unknown, const char *what, const char *type);

/* Gives an id to each call that has none, and each result the id of its call. */
void conversation_pair(WireRequest *request);
/* The id for a call that came with none and has `position` calls before it in the conversation. */
char *conversation_make_id(const WireCall *call, guint position);
